# From Andrew Look's sketchbooks. dataset.pages=FILE_OR_FOLDER rebuilds it from other pages by the same recipe.
name: "20231214"
recipe: "20231214"
url: https://raw.githubusercontent.com/andrewlook/singleline_models/342ae5e908052a56b0bb2cef6d466b1a98dce782/data/look/epoch-20231214-trainval.npz
blob: bcbe711118cdfd73e8fdddbdf8c836eb00e7b307
# Traced lines have no direction of their own.
mirror: true
reverse: true
