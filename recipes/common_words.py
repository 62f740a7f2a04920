"""The commonest words of each language that wordfreq has and that is written with spaces."""

import json
from pathlib import Path

import wordfreq

from earmark.core.scripts import UNSPACED_LANGUAGES

_WORDS = 250


def fit(data: Path, work: Path, model: Path) -> None:
    lists = {}
    for code in sorted(set(wordfreq.available_languages("small")) - set(UNSPACED_LANGUAGES)):
        words = wordfreq.top_n_list(code, 2 * _WORDS)
        words = [word for word in words if word[0].isalpha() and not any(map(str.isdigit, word))]
        lists[code] = " ".join(words[:_WORDS])
    model.write_bytes(json.dumps(lists, ensure_ascii=False, indent=0).encode())
