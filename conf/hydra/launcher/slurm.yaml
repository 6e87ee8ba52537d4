defaults:
  - submitit_slurm

timeout_min: 240
max_num_timeout: 50 # A job that runs out of time requeues, and continues from its last checkpoint.
array_parallelism: 16
cpus_per_task: ${threads}
mem_gb: 3
name: morph
