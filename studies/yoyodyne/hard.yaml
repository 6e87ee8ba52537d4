# Hard monotonic attention (Wu and Cotterell 2019), trained until it fits. The last weights are tested.
model:
  class_path: yoyodyne.models.HardAttentionLSTMModel
  init_args:
    source_encoder:
      class_path: yoyodyne.models.modules.LSTMEncoder
      init_args: {embedding_size: 64, hidden_size: 64, dropout: 0.0}
    embedding_size: 64
    decoder_hidden_size: 64
    decoder_dropout: 0.0
    enforce_monotonic: true
    optimizer: {class_path: torch.optim.Adam, init_args: {lr: 0.015}}
    scheduler:
      class_path: torch.optim.lr_scheduler.LinearLR
      init_args: {start_factor: 1.0, end_factor: 0.0, total_iters: 10}
data: {batch_size: 64, max_source_length: 20, max_target_length: 20}
checkpoint: {filename: last}
trainer:
  accelerator: cpu
  max_epochs: 10
  check_val_every_n_epoch: 10
  num_sanity_val_steps: 0
  gradient_clip_val: 1.0
  logger: false
  enable_progress_bar: false
