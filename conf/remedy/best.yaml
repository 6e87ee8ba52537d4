# About level with the vote alone on the tuning verbs and three languages' dev sets, and ahead on a fourth.
defaults:
  - hallucinate
  - vote
