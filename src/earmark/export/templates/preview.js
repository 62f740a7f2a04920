// Shows edits at once, over the page's result. Only Earmark itself can rank the phrases again.

const preview = (() => {
  const WORDINGS = ".phrase b, .said, .term, .more, [data-title]";
  const STUTTER = /(?<![\p{L}\p{N}-])(\p{L}|[b-df-hj-np-tv-xz]{2})-(?:\1-)*$/iu;
  let restorers = [];
  let unedited = null; // The words of the result, while edits are shown over them.

  function set(target, property, value) {
    const before = target[property];
    if (before === value) return;
    restorers.push(() => (target[property] = before));
    target[property] = value;
  }

  const rename = (selector, name) => all(selector).forEach((place) => set(place, "textContent", name));

  const shown = () => transcript.words.map((word) => word.textContent);

  /** An ordinary word keeps the capital that opens a sentence, unless its capitals are the point. */
  function cased({ old, new: text }, said, before) {
    const opens = /^\p{Lu}/u.test(said) && /(?:^|[.!?…\n])[\s\p{P}]*$/u.test(before.slice(-8));
    const [first] = text.split(" ");
    const isOrdinary = first === first.toLowerCase() && (text === old || rules.keyOf(text) !== rules.keyOf(old));
    return opens && isOrdinary ? text.replace(/^./u, (letter) => letter.toUpperCase()) : text;
  }

  /** Where several words became one, the rest are empty. */
  function textBefore(texts, index) {
    if (!index || data.editing.breaks.includes(index - 1)) return "";
    return texts[index - 1] || textBefore(texts, index - 1);
  }

  /** As in "S-Seth", if it would not begin the new word. */
  function withoutStutter(opening, said, text) {
    const begins = (word, echo) => word.toLowerCase().startsWith(echo.toLowerCase());
    return opening.replace(STUTTER, (whole, echo) => (begins(said, echo) && !begins(text, echo) ? "" : whole));
  }

  /** The matches are in order, and each has its rule. */
  function rewritten(before, matches) {
    const texts = [...before];
    for (const { rule, said, first, last, start, stop } of [...matches].reverse()) {
      const opening = withoutStutter(texts[first].slice(0, start), said, rule.new);
      const stuttered = texts[first].slice(opening.length, start) + said;
      const closing = texts[last].slice(stop + (/\p{P}$/u.test(rule.new) && texts[last][stop] === rule.new.at(-1)));
      const whole = opening + cased(rule, stuttered, textBefore(texts, first) + opening) + closing;
      const parts = whole.split(" ").length === last - first + 1 ? whole.split(" ") : [whole];
      for (let index = first; index <= last; index++) texts[index] = parts[index - first] ?? "";
    }
    return texts;
  }

  function correctPhrases(rule) {
    if (rules.isPlaced(rule)) return;
    const pattern = rules.pattern(rule.old);
    for (const place of all(WORDINGS)) {
      set(place, "textContent", place.textContent.replace(pattern, (said, at, text) => cased(rule, said, text.slice(0, at))));
    }
  }

  function nameSpeaker(rule) {
    const lane = data.editing.voices.findIndex((names) => names.includes(rule.old));
    const places = all("[data-name]").filter((place) => (lane < 0 ? place.textContent === rule.old : place.dataset.name === `${lane}`));
    for (const place of places) set(place, "textContent", rule.new);
  }

  function hidePhrase(rule) {
    for (const name of all(".phrase b, .term")) {
      if (rules.keyOf(name.textContent) !== rules.keyOf(rule.old)) continue;
      set(name.closest("li"), "hidden", true);
      for (const { first } of data.entries[name.closest(".phrase")?.dataset.entry]?.mentions ?? []) {
        const mark = transcript.words[first].closest("mark");
        if (mark) set(mark, "className", "plain");
      }
    }
  }

  const renameChapter = (rule) => rename(`[data-title="${data.editing.chapters.indexOf(rule.old)}"]`, rule.new);
  const APPLY = { word: correctPhrases, speaker: nameSpeaker, hide: hidePhrase, chapter: renameChapter };

  /** The result holds what this rule did. A hidden phrase and a former title are not on the page to come back. */
  function reverse(texts, rule) {
    const isItsOwn = (names) => names.length === 1 && rules.keyOf(names[0]) === rules.keyOf(rule.old);
    if (rule.kind === "speaker") rename(`[data-name="${data.editing.voices.findIndex(isItsOwn)}"]`, rule.old);
    const isItsWork = ({ first, last }) => rule.wrote.some((index) => first <= index && index <= last);
    const work = rule.wrote.length ? rules.find(rule.new, texts).filter(isItsWork) : [];
    return rewritten(texts, work.map((match) => ({ ...match, rule: { old: rule.new, new: rule.old } })));
  }

  function clear() {
    for (const restore of restorers.reverse()) restore();
    restorers = [];
    unedited = null;
  }

  function show(added, withdrawn) {
    clear();
    if (added.length + withdrawn.length) {
      unedited = shown();
      const restored = withdrawn.reduceRight(reverse, unedited);
      const texts = rewritten(restored, matching.matches(added.filter(rules.isOfWords), restored));
      texts.forEach((text, index) => text === unedited[index] || set(transcript.words[index], "textContent", text));
      for (const rule of added) APPLY[rule.kind](rule);
    }
    transcript.showTitle();
    mentions.redraw();
  }

  return { show, clear, shown, rewritten, unedited: () => unedited ?? shown() };
})();
