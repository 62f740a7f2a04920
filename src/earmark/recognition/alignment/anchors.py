"""The stretches that a script and the speech share exactly, chained as sequence aligners chain seeds."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from earmark.recognition.alignment.letters import Letters

# All in letters.
_KEY, _STRIDE = 8, 3
_SHORTEST = _KEY + _STRIDE - 1
_PIECE = 12
_NEARBY = 100
_JUMP = 20
"""What a stretch must match to be believed where it does not carry on from the one before."""
_MOVE = 45
"""The same, where it is out of the script's order."""
_COST_OF_DRIFT, _COST_OF_DISTANCE = 0.25, 0.05

_MOST_COPIES = 8
_MOST_ROUNDS = 50


class Anchor(NamedTuple):
    heard: int
    written: int
    length: int

    @property
    def heard_end(self) -> int:
        return self.heard + self.length

    @property
    def written_end(self) -> int:
        return self.written + self.length


def find_anchors(written: str, heard: str) -> list[Anchor]:
    """In the order of both."""
    return _joined(_chain(_seeds(written, heard), _JUMP))


def spoken_order(script: Letters, heard: str) -> list[range]:
    """All the script's words, as passages in the order in which they were said."""
    seeds, anchors = _seeds(script.text, heard), list[Anchor]()
    chain = _chain(seeds, _JUMP)
    for _ in range(_MOST_ROUNDS):
        anchors += chain
        seeds = _clear_of(chain, seeds)
        if not (chain := _chain(seeds, _MOVE)):
            break
    ranks = {anchor: rank for rank, anchor in enumerate(sorted(anchors))}
    anchors.sort(key=lambda anchor: anchor.written)
    cuts, places = [0], [ranks[anchor] for anchor in anchors[:1]] or [0]
    for before, after in pairwise(anchors):
        if ranks[after] != ranks[before] + 1:
            cuts.append(max(_cut_between(script, before, after), cuts[-1]))
            places.append(ranks[after])
    passages = [range(first, stop) for first, stop in pairwise([*cuts, len(script.words)])]
    return [passages[index] for index in sorted(range(len(passages)), key=places.__getitem__)]


def _cut_between(script: Letters, before: Anchor, after: Anchor) -> int:
    """At the strongest border. An anchor can overshoot by chance, so those just inside it count too."""
    first = bisect_left(script.offsets, before.written_end - _KEY)
    last = max(bisect_right(script.offsets, after.written + _KEY), first + 1)
    return max(range(first, last), key=script.borders.__getitem__)


def _seeds(written: str, heard: str) -> list[Anchor]:
    """Every shared stretch, in pieces, so that a chain can leave one part of the way through."""
    return sorted(
        Anchor(run.heard + first, run.written + first, stop - first)
        for run in _shared(written, heard)
        for first, stop in pairwise([0, *range(_PIECE, run.length - _PIECE + 1, _PIECE), run.length])
    )


def _shared(written: str, heard: str) -> Iterator[Anchor]:
    index = defaultdict(list)
    for place in range(0, len(written) - _KEY + 1, _STRIDE):
        index[written[place : place + _KEY]].append(place)
    reached: dict[int, int] = {}
    for at in range(len(heard) - _KEY + 1):
        places = index.get(heard[at : at + _KEY], [])
        # Of what the script repeats very often, only the copies about as far through it are tried.
        nearest = bisect_left(places, at * len(written) // len(heard))
        earliest = max(min(nearest - _MOST_COPIES // 2, len(places) - _MOST_COPIES), 0)
        for place in places[earliest : earliest + _MOST_COPIES]:
            if at < reached.get(shift := place - at, 0):
                continue
            first, stop = at, at + _KEY
            while min(first, first + shift) > 0 and heard[first - 1] == written[first - 1 + shift]:
                first -= 1
            while stop < min(len(heard), len(written) - shift) and heard[stop] == written[stop + shift]:
                stop += 1
            reached[shift] = stop
            if stop - first >= _SHORTEST:
                yield Anchor(first, first + shift, stop - first)


class _Staircase:
    """The best chain that ends by each place in the script."""

    def __init__(self) -> None:
        self._ends = [0]
        self._best = [(0.0, -1)]

    def best(self, place: int) -> tuple[float, int]:
        return self._best[bisect_right(self._ends, place) - 1]

    def add(self, end: int, score: float, seed: int) -> None:
        if score > self.best(end)[0]:
            first = bisect_left(self._ends, end)
            stop = bisect_right(self._best, score, first, key=lambda step: step[0])
            self._ends[first:stop], self._best[first:stop] = [end], [(score, seed)]


def _chain(seeds: Sequence[Anchor], jump: int) -> list[Anchor]:
    """The seeds that match the most letters in order, where a leap of any size costs `jump`."""
    links: list[tuple[float, int]] = []
    staircase, waiting = _Staircase(), list[tuple[int, int]]()
    recent: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_NEARBY // _PIECE))
    for index, seed in enumerate(seeds):
        while waiting and waiting[0][0] <= seed.heard:
            passed = heappop(waiting)[1]
            staircase.add(seeds[passed].written_end, links[passed][0], passed)
        score, origin = staircase.best(seed.written)
        best = score - jump, origin
        band = (seed.written - seed.heard) // _NEARBY  # Each copy of a repeated passage has its own.
        for other in (other for near in (band - 1, band, band + 1) for other in recent.get(near, ())):
            heard, written, length = seeds[other]
            said, read = seed.heard - heard - length, seed.written - written - length
            if 0 <= said <= _NEARBY and 0 <= read <= _NEARBY:
                cost = _COST_OF_DRIFT * abs(said - read) + _COST_OF_DISTANCE * said
                best = max(best, (links[other][0] - cost, other))
        links.append((best[0] + seed.length, best[1]))
        recent[band].append(index)
        heappush(waiting, (seed.heard_end, index))
    _, last = max([(0.0, -1), *((score, index) for index, (score, _) in enumerate(links) if score > 0)])
    chain = []
    while last >= 0:
        chain.append(seeds[last])
        last = links[last][1]
    return chain[::-1]


def _clear_of(chain: Sequence[Anchor], seeds: Sequence[Anchor]) -> list[Anchor]:
    """The seeds that share no letter with the chain, on either side."""
    heard_ends, written_ends = [one.heard_end for one in chain], [one.written_end for one in chain]

    def is_clear(seed: Anchor) -> bool:
        said, read = bisect_right(heard_ends, seed.heard), bisect_right(written_ends, seed.written)
        return (said == len(chain) or chain[said].heard >= seed.heard_end) and (
            read == len(chain) or chain[read].written >= seed.written_end
        )

    return list(filter(is_clear, seeds))


def _joined(chain: Sequence[Anchor]) -> list[Anchor]:
    joined: list[Anchor] = []
    for piece in chain:
        if joined and (joined[-1].heard_end, joined[-1].written_end) == (piece.heard, piece.written):
            joined[-1] = joined[-1]._replace(length=joined[-1].length + piece.length)
        else:
            joined.append(piece)
    return joined
