# @package _global_
# Draw as an artist does from a few hundred or thousand drawings: dataset.path=SET.npz. See docs/sketchbook.md.
defaults:
  - override /dataset: custom
  - override /model: sketchbook
  - override /augment: none

batch_size: 64
bucket: 4
patience: null
choose: true
dataset:
  mirror: true
remix:
  kind: 600
  count: 8192
  reuse: 12
augment:
  scale: 0.05
  rotate: 2.0
  warp: 0.01
objective:
  slip: 0.025
model:
  dropout: 0.0
  told: false
optim:
  steps: 6000
  rate: 6.0e-3
  muon_recurrent: 3.5
trainer:
  val_check_interval: 500
  log_every_n_steps: 50
