# Small and quick. What is null is set from the unablated training set, by the sizes at the bottom.
name: compact
layers: 2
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
evaluations: 5

# One tag bundle, as in the Japanese past tense.
one_cell: {width: 64, feedforward: 128, heads: 2, dropout: 0.0, learning_rate: 0.003, epochs: 10, fewest_steps: 800, most_steps: 6000}
# Several tag bundles.
paradigm: {width: 96, feedforward: 256, heads: 4, dropout: 0.1, learning_rate: 0.002, epochs: 16, fewest_steps: 1500, most_steps: 5000}
