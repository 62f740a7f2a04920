"""The writing systems that need rules of their own. Each string goes inside a regular expression's []."""

HAN = "\u3005\u3400-\u9fff"
HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
_LAO_BURMESE_KHMER = "\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u104c-\u108f\u1780-\u17d3\u17d7"

UNSPACED_LANGUAGES = frozenset({"zh", "yue", "ja", "th", "lo", "my", "km", "bo"})
UNSPACED_LETTERS = HAN + HIRAGANA + KATAKANA + THAI + _LAO_BURMESE_KHMER
UNSPACED_TEXT = UNSPACED_LETTERS + "\u3000-\u30ff\uff00-\uffef"
"""With the punctuation and wide forms that take no space either."""
