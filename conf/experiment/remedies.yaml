# @package _global_
# What helps the rare group, and what does it cost?
hydra:
  sweeper:
    params:
      remedy: none,oversample,hallucinate,from_end,vote,best_neural,best
      seed: range(10)
