# @package _global_
# What helps the rare group, and what does it cost?
hydra:
  sweeper:
    params:
      remedy: none,oversample,hallucinate,vote,best
      seed: range(10)
