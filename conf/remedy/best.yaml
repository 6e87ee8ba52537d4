# Each run keeps the invented words and the vote only as far as they help on its dev set.
defaults:
  - hallucinate
  - vote
  - _self_

hallucinate:
  on_trial: true
