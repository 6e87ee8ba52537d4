# Several times the training of compact, which stops before it has fitted the rarest classes.
defaults:
  - compact
  - _self_

name: thorough
weight_decay: 0.0

one_cell:
  layers: 2
  width: 64
  feedforward: 128
  learning_rate: 0.003
  epochs: 25
  fewest_steps: 2000
  most_steps: 18000

paradigm:
  epochs: 40
  fewest_steps: 4500
  most_steps: 15000
