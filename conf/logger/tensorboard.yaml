# @package _global_
logger: tensorboard
