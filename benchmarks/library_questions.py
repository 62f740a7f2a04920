"""How often a search finds the right moment, and finds nothing when it should.

    python benchmarks/library_questions.py DATA WORK [--fit]

WORK keeps one library of the academic and committee meetings and the talks in DATA/topics. The figures are
for the questions and headings of the held-out third. `--fit` fits the weights of `library/scoring.py` to
the others.
"""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from earmark import Library
from earmark.cli.evaluate_search import library_of
from earmark.evaluation.search import WORD_SECONDS, Discussion, Question, read_set, summarise
from earmark.formatting.display import aligned
from earmark.library import scoring
from earmark.library.database import reading
from earmark.library.query import parse
from earmark.library.rows import PASSAGE_WORDS
from earmark.library.search import make_scorer
from earmark.library.shelf import shelf_of

sys.path.append(str(Path(__file__).parent.parent))
from recipes.topics import is_held_out

TOP = 5
# Written by a model, on subjects that these meetings and talks are not about. Every other one is held out.
UNANSWERABLE = """
moon landing; sourdough starter; how do volcanoes form?; the fall of the Roman empire; penguin; jazz piano
lessons; why is the sky blue?; knitting patterns; black holes; who won the chess championship?; tyre
pressure; how to prune apple trees; photosynthesis; the French revolution; coral reef bleaching; what do
owls eat?; guitar tuning; medieval castles; how does a refrigerator work?; dinosaur fossils; marathon
training plan; the plot of Hamlet; espresso grind size; plate tectonics; what did Darwin find on the
Galapagos?; origami; solar eclipse; changing a bicycle chain; the pyramids of Giza; how long should an egg
boil?; watercolour painting; tennis serve; enzyme kinetics; Viking ships; what causes the tides?; opera
singer; Saturn's rings; wedding dress; how are pearls made?; steam locomotive; Greek mythology; yoga
breathing; butterfly migration; who painted the Sistine Chapel?; chocolate cake recipe; submarine; the speed
of light; desert cactus; how do I fix a leaking tap?; ballet shoes; Mount Everest expedition; kangaroo;
violin strings; what is the capital of Mongolia?; pottery glaze; lighthouse keeper; tropical hurricane;
Napoleon at Waterloo; how do bats find their way?; skateboard tricks
"""


def discussions(data: Path) -> list[Discussion]:
    found = [
        one for name in ("meetings", "talks") for one in read_set(data / "topics" / f"{name}.jsonl.xz")[0]
    ]
    # The product meetings all design the same remote control, so their questions fit any of them.
    return [one for one in found if not one.id.startswith("product-")]


def question_sets(everything: list[Discussion], *, held_out: bool) -> dict[str, list[Question]]:
    sets = defaultdict(list)
    for one in everything:
        is_meeting = one.id.startswith(("academic-", "committee-"))
        name, kind = ("meetings' questions", "questions") if is_meeting else ("talks' headings", "headings")
        if is_held_out(one.id) == held_out:
            sets[name] += (question for question in one.questions if question.kind == kind)
    texts = " ".join(UNANSWERABLE.split()).split("; ")
    return {**sets, "unanswerable": [Question(text, ()) for text in texts[held_out::2]]}


def report(library: Library, sets: dict[str, list[Question]]) -> None:
    rows = {}
    for name, questions in sets.items():
        outcomes = []
        for question in questions:
            hits = library.search(question.text, limit=TOP)
            outcomes.append((question.rank_in((hit.source, hit.start) for hit in hits), bool(hits)))
        rows[name] = summarise(outcomes, TOP)
    cells = [[name, *(round(value, 1) for value in row.values())] for name, row in rows.items()]
    print(aligned([["", *rows["unanswerable"]], *cells]))


def report_related(library: Library) -> None:
    """Three research groups and two parliaments met, and the talks are all on Bitcoin."""

    def series(source: str) -> str:
        meeting = re.match(r"academic-B..|committee-[a-z]+", Path(source).name)
        return meeting[0] if meeting else "talks"

    held_out = [item for item in library.recordings() if is_held_out(Path(item.source).stem)]
    lists = [
        [series(other.source) == series(item.source) for other in library.related(item)] for item in held_out
    ]
    firsts, links = [found[0] for found in lists if found], [link for found in lists for link in found]
    print(
        f"related: {len(firsts)} of {len(lists)} have any; in the same series are "
        f"{np.mean(firsts):.0%} of the first, and {np.mean(links):.0%} of all {len(links)}"
    )


def candidates(library: Library, question: Question) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The signals of the passages that are weighed in full, and which of them lie in an answer."""
    with reading(library.path) as db:
        shelf = shelf_of(db)
        scorer = make_scorer(db, shelf, question.text, [parse(question.text, "en")])
        places = next(scorer.batches(np.arange(shelf.size)))
        signals, _, _ = scorer.signals(places)
    recordings = shelf.holding(places)
    middles = (places - shelf.starts[recordings] + 0.5) * PASSAGE_WORDS * WORD_SECONDS
    moments = zip((shelf.sources[at] for at in recordings), middles, strict=True)
    signals |= {"place": places, "recording": recordings}
    return signals, np.array([question.rank_in([moment]) == 1 for moment in moments])


def fit(examples: list[tuple[dict[str, np.ndarray], np.ndarray]], names: list[str]) -> dict[str, float]:
    """The weights under which a softmax gives the right passages most probability.

    None is under 1: these sets have no use for a file's name, for one, but users do.
    """
    signals = np.array([[own[name] for name in names] for own, right in examples if right.any()])
    is_right = np.array([right for _, right in examples if right.any()])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.einsum("qsp,s->qp", signals, weights)
        right = np.where(is_right, scores, -np.inf)
        totals = [logsumexp(some, axis=1, keepdims=True) for some in (scores, right)]
        excess = np.exp(scores - totals[0]) - np.exp(right - totals[1])
        penalty = 0.05
        value = (totals[0] - totals[1]).sum() + penalty * weights @ weights
        return value, np.einsum("qsp,qp->s", signals, excess) + 2 * penalty * weights

    found = minimize(loss, np.ones(len(names)), jac=True, bounds=[(1, None)] * len(names))
    return dict(zip(names, found.x.round(1).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    everything = discussions(arguments.data)
    library = library_of(everything, arguments.work, arguments.threads)
    totals = library.totals()
    print(f"{totals.recordings} recordings, {totals.words:,} words")
    sets = question_sets(everything, held_out=not arguments.fit)
    if arguments.fit:
        examples = [candidates(library, question) for questions in sets.values() for question in questions]
        scoring.WEIGHTS |= fit(examples, list(scoring.WEIGHTS))
        print(scoring.WEIGHTS)
    report(library, sets)
    if not arguments.fit:
        report_related(library)


if __name__ == "__main__":
    main()
