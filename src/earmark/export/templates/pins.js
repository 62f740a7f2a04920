// Lines that overlap can do more or less than was asked. Wherever they would, one more line pins the words down.

const pins = (() => {
  const WIDENINGS = 3; // A pin may be found at a like place beside its own, or be taken as right already.

  /** The stretches of words that none of these matches runs out of. */
  function stretches(matches, length, margin) {
    const joined = new Set();
    for (const { first, last } of matches) {
      for (let index = first + 1 - margin; index <= last + margin; index++) joined.add(index);
    }
    for (const index of data.editing.breaks) joined.delete(index + 1);
    const firsts = [...Array(length).keys()].filter((index) => !index || !joined.has(index));
    return firsts.map((first, at) => ({ first, last: (firsts[at + 1] ?? length) - 1 }));
  }

  /** The lines to add to `lines`, so that they do to the page what `asked`, a list of matches, does. */
  function needed(lines, asked) {
    const [unedited, wanted] = [preview.unedited(), preview.rewritten(preview.shown(), asked)];
    const matchesWith = (more) => matching.matches(rules.inForce([...edits.inForce(), ...more]).filter(rules.isOfWords), unedited);
    const touched = [...asked, ...matchesWith([])];
    let added = [];
    for (let margin = 0; margin <= WIDENINGS; margin++) {
      const matches = matchesWith([...lines, ...added]);
      const given = preview.rewritten(unedited, matches);
      touched.push(...matches);
      const differs = (stretch) => rules.wording(given, stretch).toLowerCase() !== rules.wording(wanted, stretch).toLowerCase();
      const wrong = stretches(touched, unedited.length, margin).filter(differs);
      if (!wrong.length) break;
      const more = wrong.map((stretch) => {
        const [old, text] = [unedited, wanted].map((texts) => rules.wording(texts, stretch));
        return { kind: "word", old, new: text, ...rules.placeOf(stretch.first) };
      });
      added = rules.inForce([...added, ...more]);
    }
    return added;
  }

  return { needed };
})();
