# @package _global_
# The causal test with a model that fits most of its rare training verbs.
hydra:
  sweeper:
    params:
      recipe: thorough
      ablation: full,minus_4_2,regular_only
      seed: range(10)
