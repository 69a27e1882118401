# From Andrew Look's sketchbooks. dataset.pages=FILE_OR_FOLDER rebuilds it from other pages by the same recipe.
name: "v2-splicedata"
recipe: "v2-splicedata"
url: https://raw.githubusercontent.com/andrewlook/singleline_models/342ae5e908052a56b0bb2cef6d466b1a98dce782/data/look/v2-splice-maxstrokes6.npz
blob: d2538c9508928a54c8b17a83124acda7d262e280
# Traced lines have no direction of their own.
mirror: true
reverse: true
