# @package _global_
# Is Type 4-2 hard because it has few words, or because its look-alikes outnumber it?
hydra:
  sweeper:
    params:
      ablation: full,drop_regular,drop_lookalikes,match_count,match_ratio,thin_lookalikes,match_size,cross
      ablation.fewer: others,target,lookalikes,both
      seed: range(10)
