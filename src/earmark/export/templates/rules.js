// Edits as lines of a corrections file. A rule has a kind, `old` and `new`, and may have a `time` or a `word`.

const rules = (() => {
  const UNSPACED = `[${data.unspaced}]`;
  const LETTER = `(?:(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}])`;
  const ATOM = new RegExp(`${UNSPACED}|${LETTER}+(?:\\+\\+?|#)?|[$€£¥%°]`, "gu");
  const SPACE = "[ \\-‐‑–]";
  const [IS_SPACED, IS_UNSPACED] = [`${LETTER}$`, UNSPACED].map((source) => new RegExp(source, "u"));
  const INSIDE_UNSPACED = new RegExp(`^(?:(?!\\p{sc=Hangul})${UNSPACED}){2}`, "u");
  const PLAIN = /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} '’.:-]*[\p{L}\p{M}\p{N}])?$/u;
  const EDGES = /^[\s"'“”‘’„«»「『([{¿¡–—…-]+|[\s"'“”‘’«»」』)\]}.,;:!?…–—。，、；：！？،؟]+$/g;
  const QUOTES = ['""', "“”", "«»", "''", "‘’", "「」", "``"];
  const patterns = new Map(); // Making one takes longer than searching an hour of words with it.

  /** The same in any case, and with any punctuation. Empty if there is no word. */
  const keyOf = (text) => (text.normalize("NFKC").toLowerCase().match(ATOM) ?? []).join(" ");
  const isPlaced = (rule) => rule.time != null || rule.word != null;
  const isOfWords = (rule) => rule.kind === "word";
  const subject = ({ kind, old, time, word }) => JSON.stringify([kind, keyOf(old), time, word]);

  /** A time, unless the word has none of its own. On a whole second it would stand for all of that second. */
  function placeOf(index) {
    const start = data.starts[index];
    const isOwn = data.timed && start !== data.starts[index - 1] && start !== data.starts[index + 1];
    return isOwn ? { time: start % 1 ? start : start + 0.001 } : { word: transcript.numberOf(index) };
  }

  /** Of two that correct the same thing, the later. */
  function inForce(listed) {
    const latest = new Map(listed.map((rule) => [subject(rule), rule]));
    return listed.filter((rule) => latest.get(subject(rule)) === rule);
  }

  function quoted(text) {
    const [opening, closing] = PLAIN.test(text) ? ["", ""] : QUOTES.find((pair) => !text.includes(pair[1])) ?? QUOTES[0];
    return opening + text + closing;
  }

  function withLine(rule) {
    const sides = [rule.old, rule.new].filter(Boolean).map(quoted).join(" => ");
    const time = rule.time == null ? "" : ` @ ${clock(rule.time)}${(rule.time % 1).toFixed(3).slice(1).replace(/0+$/, "")}`;
    return { ...rule, line: `${rule.kind}: ${sides}${rule.word ? ` @ word ${rule.word}` : time}` };
  }

  /** Lines that lead back to their start would swap their words, so going back is written as "A => A". */
  function withoutLoop(rule, earlier) {
    const next = new Map(earlier.map((one) => [subject(one), one.new]));
    const seen = new Set();
    for (let text = rule.new; text && !seen.has(keyOf(text)); text = next.get(subject({ ...rule, old: text }))) {
      if (seen.size && keyOf(text) === keyOf(rule.old)) return { ...rule, old: rule.new };
      seen.add(keyOf(text));
    }
    return rule;
  }

  const holds = (whole, part) => search(part, whole).length > 0;

  /** A line reaches neither what a narrower one wrote, as for one place, nor a part of what any wrote. */
  function unreached(rule, earlier) {
    return earlier.flatMap((one) => {
      const { time, word } = one;
      if (keyOf(one.new) === keyOf(rule.old)) {
        return isPlaced(one) || (rule.forAll && !one.forAll) ? { ...rule, time, word, forAll: false, matches: 1 } : [];
      }
      if (!holds(one.new, rule.old) || (holds(rule.new, rule.old) && holds(one.new, rule.new)) || subject(one) === subject(rule)) return [];
      return { kind: "word", old: one.new, new: one.new.replace(pattern(rule.old), () => rule.new), time, word };
    });
  }

  /** The lines that make a correction of words hold after the earlier ones. */
  function forWords(rule, listed) {
    const earlier = listed.filter(isOfWords);
    if (isPlaced(rule)) return [withoutLoop(rule, earlier)];
    const lines = [rule, ...unreached(rule, earlier)].map((one) => withoutLoop(one, earlier));
    // Going back reaches only what was corrected, and some of these words may have been said as they stand.
    const corrected = earlier.filter((one) => keyOf(one.new) === keyOf(rule.old));
    const isAlsoSaid = rule.matches > corrected.reduce((sum, one) => sum + (one.matches ?? 1), 0);
    return lines[0] !== rule && isAlsoSaid ? [...lines, rule] : lines;
  }

  /** Whether an earlier line made these words something else. Replacing it would change words that no longer say them. */
  function wouldDisplace(rule, earlier) {
    return earlier.some((one) => subject(one) === subject(rule) && !holds(one.new, rule.old));
  }

  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['’]/g, "['’]");

  /** What may stand between two words: spaces and hyphens, the marks that were typed there, or fillers. */
  function gapPattern(before, typed, after) {
    const plain = SPACE + (IS_SPACED.test(before) && IS_SPACED.test(after) ? "+" : "*");
    const marks = [...typed.replace(new RegExp(SPACE, "gu"), "")].map(escaped);
    const fillers = data.editing.fillers.length ? [`(?:,? +(?:${data.editing.fillers.join("|")}))+,? +`] : [];
    return `(?:${[plain, ...(marks.length ? [["", ...marks, ""].join(`${SPACE}*`)] : []), ...fillers].join("|")})`;
  }

  /** Finds a text as whole words, in any case. */
  function pattern(text) {
    const [atoms, gaps] = [text.match(ATOM), text.split(ATOM)];
    const body = atoms.map((atom, at) => (at ? gapPattern(atoms[at - 1], gaps[at], atom) : "") + escaped(atom)).join("");
    const opening = IS_UNSPACED.test(atoms[0]) ? "" : `(?<!${LETTER}[.'’]?)`;
    const closing = IS_UNSPACED.test(atoms.at(-1)) ? "" : `(?!\\.?${LETTER}|[+#]|['’]t(?!${LETTER}))`;
    return new RegExp(`${opening}(?:${escaped(gaps[0])})?${body}(?:${escaped(gaps.at(-1))})?${closing}`, "giu");
  }

  /** Whether a place lies within a dictionary word of a script without spaces. Korean's particles cling to any word. */
  function cuts(text, at) {
    if (!INSIDE_UNSPACED.test(text.slice(Math.max(at - 1, 0), at + 1))) return false;
    const [start, stop] = [text.lastIndexOf(" ", at) + 1, text.indexOf(" ", at)];
    const word = text.slice(start, stop < 0 ? undefined : stop);
    return Boolean(Intl.Segmenter) && new Intl.Segmenter([], { granularity: "word" }).segment(word).containing(at - start).index !== at - start;
  }

  /** Where each place that says `wanted` starts and stops, even if it overlaps another. */
  function search(wanted, text) {
    if (!patterns.has(wanted)) patterns.set(wanted, pattern(wanted));
    const [finder, spans] = [patterns.get(wanted), []];
    for (let found; (found = finder.exec(text)); finder.lastIndex = found.index + [...found[0]][0].length) {
      spans.push({ start: found.index, stop: found.index + found[0].length });
    }
    const typed = keyOf(wanted).split(" ");
    // "ER" is no filler.
    const isAcronym = (atom) => /^.\p{Lu}+$/u.test(atom) && data.editing.fillers.includes(keyOf(atom)) && !typed.includes(keyOf(atom));
    return spans.filter(({ start, stop }) => !cuts(text, start) && !cuts(text, stop) && !text.slice(start, stop).match(ATOM).some(isAcronym));
  }

  /** The page's words as one text, in which nothing is found across a break or a change of speaker. */
  function reading(words) {
    const breaks = new Set(data.editing.breaks);
    const text = words.map((word, index) => word + (breaks.has(index) ? "\n" : " ")).join("");
    let length = 0;
    const starts = words.map((word) => (length += word.length + 1) - word.length - 1);
    /** Its first and last word, and the characters of those at which it starts and stops. */
    function place(from, to) {
      const [first, last] = [lastAtMost(starts, from), lastAtMost(starts, to - 1)];
      return { said: text.slice(from, to), first, last, start: from - starts[first], stop: to - starts[last] };
    }
    return { text, starts, place };
  }

  /** The places where the page's words say a text, without overlaps. */
  function find(wanted, words) {
    const { text, place } = reading(words);
    let reached = 0;
    return search(wanted, text).filter(({ start, stop }) => start >= reached && (reached = stop)).map(({ start, stop }) => place(start, stop));
  }

  const between = (words, first, last) => words.slice(Math.max(first, 0), last + 1).join(" ").replace(/ +/g, " ");
  const wording = (words, { first, last }) => between(words, first, last).replace(EDGES, "");

  return {
    keyOf, isPlaced, isOfWords, placeOf, inForce, withLine, forWords, wouldDisplace,
    pattern, search, reading, find, between, wording,
  };
})();
