# @package _global_
# For task=guess: the convolutions and BiLSTM of TensorFlow's tutorial. experiment=tutorial is its whole recipe.
guess:
  network: tutorial
  mirror: false
