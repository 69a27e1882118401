# @package _global_
# Andrew Look's questions: which data set, and does augmentation help? Six runs of the paper's recipe.
defaults:
  - paper

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: "v2-splicedata,'20231214',20231214-filtered"
      augment: none,paper
