# @package _global_
# Frequency or structure?
hydra:
  sweeper:
    params:
      ablation: full,drop_regular,drop_lookalikes,match_count,match_ratio,thin_lookalikes
      seed: range(10)
