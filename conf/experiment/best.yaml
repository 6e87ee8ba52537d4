# @package _global_
# The most accurate settings found.
hydra:
  sweeper:
    params:
      remedy: best
      seed: range(10)
