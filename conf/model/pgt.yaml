# The Transformer with the pointer-generator of See et al. 2017.
name: pgt
_target_: morph.learners.transformer.TransformerLearner
copies: true
