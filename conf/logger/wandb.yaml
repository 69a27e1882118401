# @package _global_
logger: wandb
