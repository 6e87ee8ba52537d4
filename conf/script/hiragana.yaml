# The same as original, since the Japanese verbs are in hiragana.
name: original
