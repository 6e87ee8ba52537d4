# Repeat the examples of rare groups.
oversample:
  power: 0.5
  on_trial: false
