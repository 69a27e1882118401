# For task=guess. Each stage is rescaled afterwards, so it is strokes that shift, and not the whole.
scale: 0.15
rotate: 10.0
warp: 0.025
shift: 0.008
jitter: 0.003
chance: 0.9
