# @package _global_
# Faces in a few minutes on two cores.
defaults:
  - override /dataset: demo
  - override /model: small
  - override /augment: none

batch_size: 32
temperature: 0.3
model:
  encoder: false
  dropout: 0.0
  # On faces this regular, more steps buy more in a few minutes than seeing the page does.
  bearings: false
  canvas: 0
  anchors: 0
  cool_pen: true
optim:
  steps: 2600
  rate: 6.0e-3
trainer:
  val_check_interval: 100
  max_time: "00:00:03:45"
