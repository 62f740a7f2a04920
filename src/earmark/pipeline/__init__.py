"""The main job, as stages from sources to results. Importing this package loads none of them."""
