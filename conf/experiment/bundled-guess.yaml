# @package _global_
# The bundled classifier's recipe, for hundreds of classes of which some have few drawings. See docs/guessing.md.
defaults:
  - override /task: guess
  - override /dataset: quickdraw-345

patience: null
guess:
  handed: false
  head_width: 12
  balance: 0.5
  smoothing: 0.1
  dropout: 0.1
augment:
  scale: 0.2
  rotate: 12.0
  warp: 0.03
  shift: 0.012
  slant: 0.15
  flip: 0.1
  chance: 0.95
optim:
  steps: 7000
trainer:
  val_check_interval: 1000
