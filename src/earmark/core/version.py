"""The version, kept apart so that any package may name it."""

VERSION = "0.1.0"
