"""Whatever can be fitted and asked for forms."""
