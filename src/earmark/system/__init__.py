"""The machine: files, the cache and the cores."""
