# @package _global_
# The bundled model. Afterwards: sketchrnn export RUN --out draw.ckpt
defaults:
  - override /dataset: demo
  - override /model: small
  - override /augment: none

batch_size: 32
dataset:
  count: 20000
model:
  dropout: 0.0
optim:
  steps: 5000
trainer:
  val_check_interval: 250
