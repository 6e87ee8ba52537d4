"""Models and decoding. Imports no Lightning, so that prediction starts quickly."""
