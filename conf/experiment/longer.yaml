# @package _global_
# The causal test again with three times the training, in case the default is too short to fit rare verbs.
hydra:
  sweeper:
    params:
      recipe.steps: 2100
      ablation: full,minus_4_2,regular_only
      seed: range(10)
