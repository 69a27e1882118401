# @package _global_
# The baseline for task=guess: TensorFlow's tutorial network with Adam, on random stages.
defaults:
  - override /task: guess
  - override /model: tutorial

batch_size: 64
bucket: 16
precision: float32
optim:
  steps: 3000
  rate: 2.0e-3
  muon: 0.0
  weight_decay: 0.0
