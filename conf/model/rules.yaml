# Affix changes by longest match. It ignores the recipe.
name: rules
