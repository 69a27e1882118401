# @package _global_
# One model for many classes of doodle, which can finish a beginning of any size. See docs/drawing.md.
defaults:
  - override /dataset: quickdraw-34
  - override /augment: none

batch_size: 128
bucket: 4
patience: null
temperature: 0.2
own_temperature: 0.2
dataset:
  valid_share: 0.03
augment:
  scale: 0.12
  rotate: 3.0
  warp: 0.015
objective:
  slip: 0.012
  jumps: 4.0
model:
  encoder: false
  anywhere: true
  framed: true
  decoder_size: 384
  canvas: 64
  told: false
  dropout: 0.0
optim:
  steps: 8000
  rate: 6.0e-3
  muon_recurrent: 3.5
trainer:
  val_check_interval: 500
  log_every_n_steps: 50
