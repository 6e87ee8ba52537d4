# @package _global_
defaults:
  - override /recipe: paper
  - override /remedy: oversample

recipe:
  steps: 300
remedy:
  oversample:
    power: 1.0
