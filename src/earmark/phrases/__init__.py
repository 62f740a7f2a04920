"""Methods that find and rank keyphrases."""
