# @package _global_
# Magenta's recipe. docs/model.md lists where this departs from Magenta's code.
defaults:
  - override /model: paper
  - override /augment: paper

batch_size: 100
dataset:
  robust_scale: false
objective:
  per: longest
  kl_start: 0.01
  kl_end: 0.5
  kl_rate: 0.99995
  kl_floor: 0.2
  free_nats: 0.0
optim:
  steps: 10000000  # so only overfitting, or a limit under `trainer`, ends the run
  rate: 1.0e-3
  final_rate: 1.0e-5
  decay: 0.9999
  warmup: 0
  weight_decay: 0.0
  average: 0.0
trainer:
  gradient_clip_val: 1.0
  gradient_clip_algorithm: value
