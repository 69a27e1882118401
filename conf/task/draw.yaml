# @package _global_
defaults:
  - override /augment: full

task: draw
batch_size: 64
optim:
  steps: 4000
  rate: 1.0e-2
  final_rate: 1.0e-4
  muon: 0.0
  weight_decay: 0.05
