# @package _global_
# The papers' design: both models under eight conditions.
hydra:
  sweeper:
    params:
      model: pgt,lst
      ablation: full,regular_only,minus_4_1,minus_4_2,minus_4_3,minus_4_1_4_2,minus_4_1_4_3,minus_4_2_4_3
      seed: range(5)
