// Correcting some words, in one place or everywhere.

const correcting = (() => {
  const [CONTEXT, MOST_LETTERS] = [5, 200];
  const POSSESSIVE = /(?<=\p{L})['’]s$/u;
  const scopes = byId("ask-text").form.elements.scope;
  let chosen = null;

  const earlier = () => [...data.editing.written, ...edits.inForce()];

  /** What one rule wrote is corrected together or not at all. */
  function widened(first, last, texts) {
    for (const rule of earlier()) {
      if (rule.kind !== "word" || !rules.keyOf(rule.new).includes(" ")) continue;
      for (const match of rules.find(rule.new, texts)) {
        if (match.first <= last && match.last >= first) [first, last] = [Math.min(first, match.first), Math.max(last, match.last)];
      }
    }
    return [first, last];
  }

  /** A capital that only opens a sentence is not part of the spelling. */
  function spelling(said, matches, before) {
    const small = said.replace(/^./u, (first) => first.toLowerCase());
    return /(?:^|[.!?…])\p{P}*$/u.test(before) && matches.some((match) => match.said === small) ? small : said;
  }

  function choose(from, to) {
    const texts = preview.shown();
    const [first, last] = widened(from, to, texts);
    const said = rules.wording(texts, { first, last });
    if (!rules.keyOf(said) || said.length > MOST_LETTERS) return false;
    const matches = rules.find(said.replace(POSSESSIVE, ""), texts);
    const numbers = [first, last].map(transcript.numberOf);
    bookmark.attendTo(first);
    chosen = { old: spelling(said, matches, texts[first - 1] ?? ""), place: rules.placeOf(first), numbers };
    byId("ask-context").dir = transcript.words[first].closest("p").dir;
    byId("ask-context").replaceChildren(
      `${rules.between(texts, first - CONTEXT, first - 1)} `,
      element("mark", {}, rules.between(texts, first, last)),
      ` ${rules.between(texts, last + 1, last + CONTEXT)}`,
    );
    byId("ask-places").textContent = matches.length === 1 ? "1 place" : `${matches.length} places`;
    return true;
  }

  /** What the reader expects an edit to change, going by the words as they are shown. */
  function askedFor(rule) {
    return matching.matches([scopes.value === "once" ? { ...rule, ...chosen.place } : rule], preview.shown());
  }

  function linesFor(rule) {
    if (scopes.value === "once") return rules.forWords({ ...rule, ...chosen.place }, earlier());
    const matches = rules.find(rule.old, preview.shown());
    const isOneByOne = scopes.value === "everywhere" && matches.length && rules.wouldDisplace(rule, earlier());
    if (isOneByOne) return matches.flatMap(({ first }) => rules.forWords({ ...rule, ...rules.placeOf(first) }, earlier()));
    return rules.forWords({ ...rule, matches: matches.length }, earlier());
  }

  function keep(typed) {
    let [old, text] = [chosen.old, typed.replace(/[\s,;:，；：、]+$/, "")];
    if (POSSESSIVE.test(old) && POSSESSIVE.test(text)) [old, text] = [old, text].map((one) => one.replace(POSSESSIVE, ""));
    if (text === old) return;
    const rule = { kind: "word", old, new: text, forAll: scopes.value === "all" };
    const lines = linesFor(rule);
    // A library applies the lines itself, to words that the page no longer has.
    edits.add(data.editing.url ? lines : [...lines, ...pins.needed(lines, askedFor(rule))]);
  }

  function open(first, last = first) {
    if (!choose(first, last)) return editing.say("Choose one word, or a few.", { isProblem: true });
    scopes.value = "once";
    asking.ask("word", { heading: "Correct", label: "It should be", text: chosen.old }, keep);
  }

  /** No rule runs across a break, or from one speaker to the next. */
  function extend(before, after) {
    const [first, last] = chosen.numbers.map(transcript.indexOf);
    const [from, to] = [first - before, last + after];
    const isWhole = from >= 0 && to < transcript.words.length && !data.editing.breaks.some((at) => from <= at && at < to);
    if (isWhole && choose(from, to)) asking.suggest(chosen.old);
  }

  /** Those that are selected in one paragraph, or else the one under the pointer. */
  function clickedWords({ target }) {
    const selection = getSelection();
    if (selection.isCollapsed) return target.matches(".paragraph p span") ? [target] : [];
    const words = selection.anchorNode.parentElement.closest(".paragraph")?.querySelectorAll("p span") ?? [];
    return [...words].filter((word) => selection.getRangeAt(0).intersectsNode(word));
  }

  byId("transcript").addEventListener("click", (event) => {
    const words = editing.isOn() ? clickedWords(event) : [];
    if (!words.length) return;
    event.preventDefault();
    getSelection().removeAllRanges();
    open(transcript.words.indexOf(words[0]), transcript.words.indexOf(words.at(-1)));
  }, { capture: true });
  byId("ask-before").addEventListener("click", () => extend(1, 0));
  byId("ask-after").addEventListener("click", () => extend(0, 1));
  byId("ask-listen")?.addEventListener("click", () => {
    if (player.isPlaying()) player.toggle();
    else transcript.goToWord(transcript.indexOf(chosen.numbers[0]));
  });
  return { open };
})();
