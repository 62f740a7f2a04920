"""Long texts whose title, one common word, is their subject. The labelled speech has few like them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from wordfreq import zipf_frequency

from earmark import transcripts
from recipes.corpus import articles
from recipes.labelled_sets import Labelled
from recipes.labelled_texts import is_labelled

SET = "titles"
_COMMON_ZIPF = 3.9
_LEAST_MENTIONS, _LEAST_IN_A_PARAGRAPH = 12, 3
_DOCUMENTS = 130
_LONGEST = 4500


def titled_documents(data: Path, rng: np.random.Generator) -> Iterator[Labelled]:
    """Articles, some drawn out with the paragraphs of others that dwell on the same word."""
    written = [one for one in articles(data) if not one.is_spoken and not is_labelled(one.title)]
    about = {
        word: one.text
        for one in written
        if (word := one.title.lower()).isalpha()
        and one.text.count(f" {word}") >= _LEAST_MENTIONS
        and zipf_frequency(word, "en") >= _COMMON_ZIPF
    }
    chosen = set(rng.permutation(sorted(about))[:_DOCUMENTS].tolist())
    elsewhere = defaultdict(list)
    for paragraph in (
        line for one in written if one.title.lower() not in chosen for line in one.text.splitlines()
    ):
        words = paragraph.split()
        for word in chosen.intersection(words):
            if words.count(word) >= _LEAST_IN_A_PARAGRAPH:
                elsewhere[word].append(paragraph)
    for word in sorted(chosen):
        transcript = transcripts.from_text("\n\n".join([about[word], *elsewhere[word][: _LONGEST // 50]]))
        kept = transcript.words[: rng.integers(_LONGEST // 8, _LONGEST)]
        yield Labelled(SET, word, replace(transcript, words=kept, language="en"), [word], {"as_good": [word]})
