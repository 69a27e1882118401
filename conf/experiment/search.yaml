# @package _global_
# An Optuna search for the least validation nll. It needs the `sweep` extra.
defaults:
  - override /hydra/sweeper: optuna

hydra:
  mode: MULTIRUN
  sweeper:
    direction: minimize
    n_trials: 20
    n_jobs: 1  # trials at once; more than 1 needs hydra/launcher=joblib
    sampler:
      seed: 0
    params:
      optim.rate: tag(log, interval(1e-3, 2e-2))
      optim.weight_decay: tag(log, interval(0.01, 0.3))
      model.dropout: interval(0.0, 0.3)
