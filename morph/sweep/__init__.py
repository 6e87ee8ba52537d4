"""The Hydra side of `morph.train`: checking jobs, workers, progress and W&B."""
