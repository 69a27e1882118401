defaults:
  - defaults_of_request  # every option and its default: sketchrnn/cli/sample.py
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

hydra:
  output_subdir: null
  run:
    dir: .
  help:
    app_name: sketchrnn-sample
