# Mix the rule learner's probabilities into the model's.
vote:
  weights: [0.6, 0.4, 0.2] # Each run takes the first that does best on its dev set.
