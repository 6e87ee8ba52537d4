"""From a command line to finished run folders."""
