"""Statistics from stored predictions. Imports neither torch nor Lightning."""
