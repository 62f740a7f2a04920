"""How each model in src/earmark/data is made. See docs/recipes.md."""
