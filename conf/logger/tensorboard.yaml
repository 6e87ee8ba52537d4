# Events in the run's folder, under tensorboard/. It needs pip install tensorboard.
tensorboard:
  _target_: pytorch_lightning.loggers.TensorBoardLogger
  name: ""
  version: tensorboard
  default_hp_metric: false
