"""How common words are in each language, from wordfreq's lists and PyThaiNLP's."""

import gzip
import math
from collections.abc import Iterable
from functools import cache

from earmark.text import thai


@cache
def word_frequencies(list_code: str) -> dict[str, float]:
    """Each case-folded word's share of running text; empty for a language with no list."""
    if list_code == "th":
        return thai.word_frequencies()
    import wordfreq

    if list_code not in wordfreq.available_languages("small"):
        return {}
    # Finding words in unspaced text needs the rare ones too. Elsewhere the small list loads ten times faster.
    return wordfreq.get_frequency_dict(list_code, "large" if list_code in ("zh", "ja") else "small")


def zipf_frequencies(words: Iterable[str], list_code: str) -> list[float]:
    """The logarithm to base ten of each word's count in a billion words; 0 if it is not listed."""
    frequencies = word_frequencies(list_code)
    listed = map(simplify if list_code == "zh" else str.casefold, words)
    # The lists hold no hyphens or elisions, so a compound is as rare as its rarest part.
    return [
        9 + math.log10(min(frequencies.get(part, 1e-9) for part in word.rstrip("'.").split("-")))
        for word in listed
    ]


def simplify(chinese: str) -> str:
    """Traditional characters as the simplified ones that the list holds."""
    return chinese.translate(_simplified_characters())


@cache
def _simplified_characters() -> dict[int, str]:
    # wordfreq.chinese has this table too, but cannot be imported without jieba.
    import msgpack
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        table: dict[int, str] = msgpack.load(file, strict_map_key=False)
    return table
