scale: 0.15
rotate: 8.0
warp: 0.025
chance: 0.8
refit: true
# These apply only where the data set allows them: dataset.mirror for the first, dataset.reverse for the others.
mirror: true
reverse: true
restart: true
reroute: 0.3
