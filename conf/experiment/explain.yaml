# @package _global_
# Why does a slice fail? Remove it, give it in doses, and cross its count with its ratio to its look-alikes.
# Name the slice as the report does, for example with ablation.change.
hydra:
  sweeper:
    params:
      ablation: full,slice,dose,cross
      ablation.fraction: 0.25,0.5
      ablation.fewer: others,target,lookalikes,both
      seed: range(10)
