# The papers' fresh 80/10/10 shuffle for each seed.
name: random
