# The words as the data has them.
name: original
