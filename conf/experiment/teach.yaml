# @package _global_
# Add the classes of dataset.path, a few doodles each, to the bundled classifier. See docs/guessing.md.
defaults:
  - override /task: guess
  - override /dataset: custom

init_from: guess
guess:
  keep: true
optim:
  steps: 200
  rate: 1.0e-2
  warmup: 5
