# @package _global_
defaults:
  - override /augment: hand

task: read
batch_size: 48
optim:
  steps: 9000
  rate: 3.0e-3
  final_rate: 3.0e-5
  muon: 6.0
  weight_decay: 0.05
trainer:
  val_check_interval: 500
  log_every_n_steps: 50
