# @package _global_
# The best remedies, with every word tested once. docs/results.md has their score with extra verbs.
hydra:
  sweeper:
    params:
      remedy: best
      seed: range(10)
