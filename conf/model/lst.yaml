# The character Transformer of the 2023 shared task (Wu et al. 2021).
name: lst
_target_: morph.learners.transformer.TransformerLearner
copies: false
