"""Networks and their search, in plain PyTorch. Nothing here imports Lightning, so prediction starts quickly."""
