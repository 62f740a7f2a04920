"""How common words are in each language, from wordfreq's lists."""

import gzip
from functools import cache


@cache
def word_frequencies(list_code: str) -> dict[str, float]:
    """Each case-folded word's share of running text; empty for a language with no list."""
    import wordfreq

    if list_code not in wordfreq.available_languages("small"):
        return {}
    # Finding words in unspaced text needs the rare ones too. Elsewhere the small list loads ten times faster.
    return wordfreq.get_frequency_dict(list_code, "large" if list_code in ("zh", "ja") else "small")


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
