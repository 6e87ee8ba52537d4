# Set by wandb.mode, wandb.project and wandb.entity.
wandb: {}
