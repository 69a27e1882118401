# @package _global_
# A small reader on synthetic ink with every switch off: the base and the controls of plans/read.yaml.
defaults:
  - override /task: read
  - override /model: small

synth:
  tracer: simple
  builtin: 0.0
  single_line: 0.0
  sentences: 0.0
  lognormal: false
  width: false
  speed: false
  smoothing: 0.15
optim:
  steps: 800
