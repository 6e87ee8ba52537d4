defaults:
  - paper
  - _self_

steps: 300
