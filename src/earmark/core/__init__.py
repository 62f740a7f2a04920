"""What every other package stands on: the records, edits, errors and the names of languages."""
