# The shared task's settings (Wu et al. 2021), which the papers use.
name: paper
layers: 4
width: 256
feedforward: 1024
heads: 4
dropout: 0.3
batch_size: 400
steps: 20000
learning_rate: 0.001
beta2: 0.98
weight_decay: 0.0
warmup_steps: 4000
schedule: inverse_sqrt
label_smoothing: 0.1
clip: 1.0
position_shift: 0
evaluations: 50
