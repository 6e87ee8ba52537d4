# Mix affix rules' probabilities into the model's.
vote:
  weights: [0.99, 0.5, 0.3, 0.0] # The rules' share, in order of preference. Each run's dev set decides.
