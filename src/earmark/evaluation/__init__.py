"""The two papers' experiments and metrics, on our data or a user's."""
