# @package _global_
defaults:
  - override /augment: doodle

task: guess
batch_size: 128
optim:
  steps: 6000
  rate: 3.0e-3
  final_rate: 3.0e-5
  muon: 6.0
  weight_decay: 0.1
trainer:
  val_check_interval: 500
  log_every_n_steps: 50
