# The data's own train, dev and test sets.
name: given
