"""What broadcasters' guidelines ask of a cue."""

LINE_WIDTH = 42
"""In columns, of which a Chinese character takes two. A cue has one line or two."""
READING_SPEED = 20
"""Columns a second."""
SHORTEST_CUE = 0.84
"""Seconds: five sixths of one, rounded up."""
LONGEST_CUE = 7.0
LINGERING = 1.5
"""Seconds for which a cue may outlast its words, if it takes that long to read."""
