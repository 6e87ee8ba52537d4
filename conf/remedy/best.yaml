defaults:
  - best_neural
  - vote
