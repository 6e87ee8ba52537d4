# @package _global_
# The remedies that did best on the tuning verbs. docs/results.md has their score.
hydra:
  sweeper:
    params:
      recipe: thorough
      remedy: best
      seed: range(10)
