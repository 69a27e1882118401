defaults:
  - defaults_of_settings  # every option and its default: `python train.py --help`
  - _self_
  - dataset: demo
  - model: default
  - augment: full
  - device: auto
  - logger: wandb
  - task: draw
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

hydra:
  output_subdir: null  # Hydra would write there before a second training into the folder is refused
  run:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}  # with microseconds, so that runs started together get a folder each
  sweep:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}
  help:
    app_name: sketchrnn-train
