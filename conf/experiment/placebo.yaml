# @package _global_
# The noise floor: only batch order and dropout differ.
hydra:
  sweeper:
    params:
      replicate: 0,1
      seed: range(10)
