"""What morph knows about particular languages."""
