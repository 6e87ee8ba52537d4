# @package _global_
# The most accurate settings found.
hydra:
  sweeper:
    params:
      recipe: thorough
      remedy: best
      seed: range(10)
