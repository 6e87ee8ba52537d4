# @package _global_
# Accuracy on Type 4-2 as less of it is trained on. Run it in a study that has full.
hydra:
  sweeper:
    params:
      ablation: dose
      ablation.fraction: 0,0.5
      seed: range(10)
