"""Everything that knows Japanese."""
