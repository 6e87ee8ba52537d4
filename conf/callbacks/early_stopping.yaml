# Dev accuracy often peaks before the rare classes are learnt, so do not use this for an ablation.
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: dev/accuracy
  mode: max
  patience: 3 # Evaluations.
