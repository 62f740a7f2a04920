"""Fit models to labelled documents."""
