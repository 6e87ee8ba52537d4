_target_: hydra_plugins.morph_plugins.GridSweeper
params: null
