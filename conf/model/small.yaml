# @package _global_
# For a laptop.
model:
  encoder_size: 64
  decoder_size: 256
  latent_size: 32
guess:
  width: 16
read:
  width: 32
