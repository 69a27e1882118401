# What stages, noise and mirror images each buy the classifier.
paths:
  train: data/quickdraw/mixed-train.ndjson.gz
  dev: data/quickdraw/mixed-dev.ndjson.gz

task: guess
overrides: [dataset=custom, "dataset.path=${paths.train}", guess.width=24]
dose: {epochs: 1, examples: 150000}
controls: [1, 2, 3]
arms:
  finished-only: guess.stages=finished
  every-stage: guess.stages=every
  no-noise: augment=none
  no-mirror: guess.mirror=false
dev: ${paths.dev}
metric: error_stages
