// Where lines of corrections apply. This follows corrections/matching.py, and a test holds the two together.
// A match has its rule, and runs `from` one character `to` another of the words before any line.

const matching = (() => {
  const [NEAR_SECONDS, NEAR_WORDS, MARGIN] = [3, 5, 200];
  const byPlace = (one, other) => one.from - other.from;
  const overlap = (one, other) => one.from < other.to && other.from < one.to;
  const sizeOf = (rule) => rules.keyOf(rule.old).split(" ").length;
  const withoutGuards = (matches) => matches.filter(({ rule }) => !rule.isGuard);

  /** Of two that overlap, the earlier in the list stays. */
  function apart(matches) {
    const taken = new Set();
    return matches.filter(({ from, to }) => {
      const places = Array.from({ length: to - from }, (_, at) => from + at);
      return !places.some((place) => taken.has(place)) && places.every((place) => taken.add(place));
    });
  }

  const longest = (matches) => apart([...matches].sort((one, other) => other.size - one.size));

  /** "Jon => Jon Smith" must not add a second "Smith", so a guard takes the places that have one. */
  function guarded(lines) {
    const adds = (rule) => ` ${rules.keyOf(rule.new)} `.includes(` ${rules.keyOf(rule.old)} `) && rules.keyOf(rule.new) !== rules.keyOf(rule.old);
    return [...lines, ...lines.filter(adds).map((rule) => ({ ...rule, old: rule.new, isGuard: true }))];
  }

  /** A part of the text once these matches are applied, and where each has written. */
  function draftOf(text, matches, part) {
    const written = [{ from: part.from, to: part.from, start: 0, stop: 0 }];
    let draft = "";
    for (const { from, to, rule } of matches.filter((match) => overlap(match, part)).sort(byPlace)) {
      draft += text.slice(written.at(-1).to, from);
      written.push({ from, to, rule, start: draft.length, stop: (draft += rule.new).length });
    }
    return { draft: draft + text.slice(written.at(-1).to, part.to), written };
  }

  /** In a draft. What one line wrote is corrected together or not at all, and a match lists those `authors`. */
  function find(lines, text, matches = [], part = { from: 0, to: text.length }) {
    const { draft, written } = draftOf(text, matches, part);
    const starts = written.map((one) => one.start);
    return lines.flatMap((rule) => {
      const size = sizeOf(rule);
      return rules.search(rule.old, draft).flatMap(({ start, stop }) => {
        const near = written.slice(lastAtMost(starts, start), lastAtMost(starts, stop - 1) + 1);
        const [first, last] = [near[0], near.at(-1)];
        const [opensInside, endsInside] = [start < first.stop, stop <= last.stop];
        const leftOver = (opensInside ? draft.slice(first.start, start) : "") + (endsInside ? draft.slice(stop, last.stop) : "");
        if (rules.keyOf(leftOver)) return [];
        const from = opensInside ? first.from : first.to + start - first.stop;
        const to = endsInside ? last.to : last.to + stop - last.stop;
        return { rule, size, from, to, authors: near.slice(opensInside ? 0 : 1).map((one) => one.rule) };
      });
    }).sort(byPlace);
  }

  /** Whether a line is one of a ring that swaps words. */
  function isInLoop(rule, lines) {
    const leadsTo = new Map(lines.map((one) => [one.old, one.new].map(rules.keyOf)).filter(([old, text]) => old !== text));
    const seen = new Set();
    let key = rules.keyOf(rule.old);
    for (; leadsTo.has(key) && !seen.has(key); key = leadsTo.get(key)) seen.add(key);
    return seen.size > 0 && key === rules.keyOf(rule.old);
  }

  /** Where a later line names what an earlier one wrote. */
  function following(lines, text, chosen) {
    const follows = ({ rule, authors }) => authors.length && authors.every((one) => lines.indexOf(one) < lines.indexOf(rule));
    const found = find(guarded(lines.filter((rule) => !isInLoop(rule, lines))), text, chosen);
    return withoutGuards(longest(found.filter((match) => match.rule.isGuard || follows(match))));
  }

  /** The one place for a line that names one: in the words, or in what any draft made of them. */
  function nearest(rule, { text, starts }, drafts) {
    const time = rule.time % 1 ? rule.time : rule.time + 0.5;
    const away = (index) => Math.abs(rule.word ? transcript.numberOf(index) - rule.word : data.starts[index] - time);
    const isNear = (index) => away(index) <= (rule.word ? NEAR_WORDS : NEAR_SECONDS);
    const near = starts.filter((_, index) => isNear(index));
    if (!near.length) return undefined;
    const part = { from: Math.max(near[0] - MARGIN, 0), to: near.at(-1) + MARGIN };
    const wordOf = (match) => lastAtMost(starts, match.from);
    const found = longest([[], ...drafts].reverse().flatMap((draft) => find(guarded([rule]), text, draft, part)));
    const [best] = found.filter((match) => isNear(wordOf(match))).sort((one, other) => away(wordOf(one)) - away(wordOf(other)));
    // If that place is right already, no other was meant.
    return best?.rule.isGuard ? undefined : best;
  }

  /** What these lines rewrite in some words, in order and as `rules.find` gives it. */
  function matches(lines, words) {
    const reading = rules.reading(words);
    const general = lines.filter((rule) => !rules.isPlaced(rule));
    const drafts = [];
    let chosen = withoutGuards(longest(find(guarded(general), reading.text)));
    for (let latest; chosen.length && (latest = following(general, reading.text, chosen)).length; ) {
      drafts.push(chosen);
      chosen = apart([...latest, ...chosen]);
    }
    for (const rule of lines.filter(rules.isPlaced)) {
      const match = nearest(rule, reading, [...drafts, chosen]);
      if (match) chosen = [match, ...chosen.filter((other) => !overlap(match, other))];
    }
    return chosen.sort(byPlace).map(({ rule, from, to }) => ({ rule, ...reading.place(from, to) }));
  }

  return { matches };
})();
