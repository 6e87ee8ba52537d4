"""From a file to split and ablated examples. Imports no torch."""
