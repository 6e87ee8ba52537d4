# Small and quick. What is null is set from the unablated training set, by the sizes at the bottom.
name: compact
layers: null
width: null
feedforward: null
heads: null
dropout: null
batch_size: 64
steps: null
learning_rate: null
beta2: 0.98
weight_decay: 0.2
warmup_steps: 80
schedule: linear
label_smoothing: 0.1
clip: 1.0
position_shift: 4
evaluations: 4

one_cell: # One tag bundle, as in the Japanese past tense.
  layers: 1
  width: 48
  feedforward: 96
  heads: 2
  dropout: 0.0
  learning_rate: 0.006
  epochs: 9
  fewest_steps: 700
  most_steps: 6000

paradigm: # Several tag bundles.
  layers: 2
  width: 96
  feedforward: 256
  heads: 4
  dropout: 0.1
  learning_rate: 0.002
  epochs: 13
  fewest_steps: 1500
  most_steps: 5000
