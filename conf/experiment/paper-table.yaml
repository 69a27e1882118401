# @package _global_
# The paper's table of L_R against L_KL: a run for each weight of the KL. Each result.json has both.
defaults:
  - paper

model:
  cell: hyper
objective:
  pick_by: loss

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      objective.kl_end: 1.0,0.5,0.25
