# From Andrew Look's sketchbooks. dataset.pages=FILE_OR_FOLDER rebuilds it from other pages by the same recipe.
name: "20231214-filtered"
recipe: "20231214-filtered"
url: https://raw.githubusercontent.com/andrewlook/singleline_models/342ae5e908052a56b0bb2cef6d466b1a98dce782/data/look/epoch-20231214-filtered-trainval.npz
blob: 2ddd7ae5ecd41cd0be358489c84cc2aa81fa1454
# Traced lines have no direction of their own.
mirror: true
reverse: true
