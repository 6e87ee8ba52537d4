_target_: hydra_plugins.morph_plugins.LocalLauncher
n_jobs: null # Runs at once. By default, as many as the cores, the memory and any GPUs allow.
