# Affix changes by longest match. It ignores the recipe.
name: rules
_target_: morph.learners.rules.RuleLearner
