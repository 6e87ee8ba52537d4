defaults:
  - submitit_slurm

_target_: hydra_plugins.morph_plugins.SlurmLauncher
timeout_min: 240
max_num_timeout: 50 # A job that runs out of time requeues, and continues from its last checkpoint.
array_parallelism: 16
cpus_per_task: null # By default, the job's threads.
mem_gb: null # By default, what the job is expected to need.
name: morph
