# What each augmentation, the canvas view, recurrent dropout and layer norm buy SketchRNN on a sketchbook.
# The controls are the default recipe, and each arm takes one thing away, or adds one that is off.
paths:
  pages: data/sketches/look_f16.npz

task: draw
overrides:
  - dataset=20231214-filtered
  - dataset.pages=${paths.pages}
  - model.encoder=false
  - model.decoder_size=128
dose: {epochs: 3, examples: 12800}
controls: [1, 2, 3, 4]
arms:
  no-stretch: augment.scale=0
  no-turn: augment.rotate=0
  no-warp: augment.warp=0
  no-mirror: augment.mirror=false
  no-reverse: augment.reverse=false
  no-restart: augment.restart=false
  no-reroute: augment.reroute=0
  drop-points: augment.drop=0.1
  simplify: augment.simplify=0.01
  no-canvas: model.canvas=0
  no-dropout: model.dropout=0
  no-layer-norm: model.layer_norm=false
combined:
  no-augmentation: [no-stretch, no-turn, no-warp, no-mirror, no-reverse, no-restart, no-reroute]
