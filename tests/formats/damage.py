"""Damage a file at random, and see that it gives sound words or a clear error."""

import random

from earmark import InputError

SCRAPS = (b"", b"9" * 12, b'"', b"\n", b"null", b"[", b"-", b":", b"1e99", b",", b"<", b".", b" 0:01 ", b"\t")


def assert_survives_damage(read, content, tries=20):
    chance = random.Random(1)
    for _ in range(tries):
        place = chance.randrange(len(content))
        damaged = content[:place] + chance.choice(SCRAPS) + content[place + chance.choice([0, 1, 3, 999]) :]
        try:
            words = read(damaged).words
        except InputError as error:
            assert "talk.dat: " in str(error)
        else:
            assert all(word.text and (word.start is None or 0 <= word.start <= word.end) for word in words)
