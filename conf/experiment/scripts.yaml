# @package _global_
# Does the script cause the failure?
hydra:
  sweeper:
    params:
      script: hiragana,romaji,kanji
      seed: range(10)
