"""What every other package may use: errors, whole files and quoting."""
