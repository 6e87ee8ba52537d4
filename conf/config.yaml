defaults:
  - _self_
  - data: japanese
  - model: pgt
  - recipe: compact
  - ablation: full
  - script: original
  - remedy: none
  - trainer: default
  - callbacks: none
  - logger: wandb
  - experiment: null
  - override hydra/sweeper: grid
  - override hydra/launcher: local
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
replicate: 0 # Another value redraws batch order and dropout, and nothing else.
threads: 1 # For each run. It changes the last digits of the weights, so it is part of a run's identity.
precision: auto # bf16 where it is native and quicker, else fp32.

study: null # The folder under `output`, and the W&B group. By default a timestamp.
output: multirun
device: auto # Or cpu, or gpu.
runs_per_gpu: 1
wandb:
  mode: auto # Online when logged in, else offline. Or offline, or disabled.
  project: ${oc.env:WANDB_PROJECT,morph}
  entity: null

hydra:
  output_subdir: null
  # morph sets these for each job, from `output`, `study` and the run's identity.
  run:
    dir: .
  sweep:
    dir: .
    subdir: .
  job:
    chdir: false
  help:
    app_name: morph.train
    template: |
      Train one run, or with -m a sweep, and report on it.

        python -m morph.train -m seed=0,1,2,3,4 ablation=full,minus_4_2
        python -m morph.train -m experiment=replication study=NAME

      The same command with the same study=NAME continues where it stopped.

      == Choices (group=choice) ==
      $APP_CONFIG_GROUPS
      == Settings (key=value) ==
      $CONFIG
