# @package _global_
# Andrew Look's question: what do layer norm and recurrent dropout each buy? Four runs of the paper's recipe.
defaults:
  - paper
  - override /dataset: 20231214-filtered

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.layer_norm: false,true
      model.dropout: 0.0,0.1
