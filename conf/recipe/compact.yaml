# Small, and trained until it fits. What is null is set from the unablated training set, by the sizes at the bottom.
name: compact
layers: null
width: null
feedforward: null
heads: null
dropout: null
batch_size: 128
steps: null
learning_rate: 0.007
optimizer: muon
beta2: 0.98
weight_decay: null
warmup_steps: 80
schedule: linear
label_smoothing: 0.1
clip: 1.0
position_shift: 4
evaluations: 8
selection: fit

one_cell: # One tag bundle, as in the Japanese past tense.
  layers: 2
  width: 64
  feedforward: 128
  heads: 2
  dropout: 0.0
  weight_decay: 0.0
  epochs: 34
  hard_pairs: 18 # With more words to learn by heart than this, the epochs grow.
  fewest_steps: 1000
  most_steps: 30000

paradigm: # Several tag bundles.
  layers: 2
  width: 128
  feedforward: 384
  heads: 4
  dropout: 0.1
  weight_decay: 0.1 # Without it, lemmas longer than most lose characters.
  epochs: 40
  hard_pairs: null
  fewest_steps: 1000
  most_steps: 5000
