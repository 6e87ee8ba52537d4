# Mix the rule learner's probabilities into the model's.
vote:
  weight: 0.6
