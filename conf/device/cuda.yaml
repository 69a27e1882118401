# @package _global_
device: cuda
