# @package _global_
# For trying things out in seconds.
model:
  encoder_size: 16
  decoder_size: 32
  latent_size: 8
  mixtures: 3
guess:
  width: 4
read:
  width: 6
