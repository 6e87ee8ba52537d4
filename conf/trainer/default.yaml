# Options of Lightning's Trainer. Steps, clipping and evaluations are the recipe's; see also device and precision.
log_every_n_steps: 50
enable_progress_bar: false # The sweep has one of its own.
enable_model_summary: false
profiler: null
detect_anomaly: false
deterministic: false
min_epochs: null # An epoch is the stretch between two evaluations.
