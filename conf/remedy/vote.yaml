# Mix affix rules' probabilities into the model's.
vote:
  weights: [0.9, 0.6, 0.3, 0.0] # Each run takes the first that does best on its dev set.
