# What two cores can train in half an hour.
decoder_size: 384
canvas: 64
layout: true
latent_size: 24
codes: 1024
