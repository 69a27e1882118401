# @package _global_
# A model that `sketchrnn export RUN --out model.json` can hand to @magenta/sketch.
defaults:
  - override /model: paper

model:
  encoder: false
  layer_norm: false
  mixtures: 20
