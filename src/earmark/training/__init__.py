"""What `earmark train` fits to a user's labels. The shipped models are made in recipes/."""
