# Google's Quick, Draw! (CC BY 4.0). Choose with dataset.classes=[cat,owl].
name: quickdraw
bucket: https://storage.googleapis.com/quickdraw_dataset/full/binary
classes: [cat]
per_class: 20000
recognized: true
