// Choosing a keyphrase, a repair or a rejection, and showing one of its mentions with its melody.

const mentions = (() => {
  const TONE_SHAPES = {
    fall: "M4 6C12 6 12 18 20 18",
    rise: "M4 18C12 18 12 6 20 6",
    "rise-fall": "M3 18C8 18 8 6 12 6S16 18 21 18",
    "fall-rise": "M3 6C8 6 8 18 12 18S16 6 21 6",
    level: "M4 12H20",
  };
  const NARROWEST_RANGE = 8; // Semitones. A flat voice must look flat.
  let rows;
  let chosen = null;

  /** The indexes of those that the filter of speakers lets through. */
  function shownMentions(entry) {
    return [...entry.mentions.keys()].filter((index) => speakers.shows(entry.mentions[index].first));
  }

  function svg(name, attributes) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    return made;
  }

  /** A smooth line through one word's pitch, in a box one unit wide and high. */
  function contour(readings, middle, range) {
    const points = readings.map((value, index) => [
      (index + 0.25) / (readings.length - 0.5),
      0.53 - (0.76 * (value - middle)) / range,
    ]);
    const curves = points.map(([x, y], index) => {
      const [nextX, nextY] = points[index + 1] ?? [x, y];
      return `Q${x} ${y} ${(x + nextX) / 2} ${(y + nextY) / 2}`;
    });
    return svg("path", { d: `M${points[0].join(" ")}${curves.join("")}` });
  }

  function showQuote({ first, stop }) {
    const between = (from, to) => Array.from({ length: to - from }, (_, offset) => from + offset);
    const parts = [
      between(Math.max(first - data.context, 0), first),
      between(first, stop),
      between(stop, Math.min(stop + data.context, transcript.words.length)),
    ];
    const readings = parts.flat().flatMap((index) => data.pitch[index] ?? []);
    const [low, high] = [Math.min(...readings), Math.max(...readings)];
    const wordWithPitch = (index) => {
      const word = document.createElement("span");
      if (data.pitch[index]) {
        const box = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true });
        box.append(contour(data.pitch[index], (low + high) / 2, Math.max(high - low, NARROWEST_RANGE)));
        word.append(box);
      }
      word.append(transcript.words[index].textContent);
      return [word, " "];
    };
    // One line of text, in which the browser puts Latin names among Arabic words in their order.
    const [before, said, after] = parts.map((indexes) => indexes.flatMap(wordWithPitch));
    const line = element("span", {}, ...before, element("mark", {}, ...said.slice(0, -1)), " ", ...after);
    byId("quote").dir = transcript.words[first].closest("p").dir;
    byId("quote").classList.toggle("tuneless", !readings.length);
    byId("quote").replaceChildren(line);
    centreQuote();
  }

  function centreQuote() {
    const middle = ({ left, right }) => (left + right) / 2;
    const [line, said] = [byId("quote").firstChild, byId("quote").querySelector("mark")];
    if (line) line.style.translate = `${middle(line.getBoundingClientRect()) - middle(said.getBoundingClientRect())}px`;
  }

  function showCard(entry, index) {
    const mention = entry.mentions[index];
    const shown = shownMentions(entry);
    const lane = transcript.words[mention.first].closest(".paragraph").dataset.speaker;
    const speaker = document.querySelector(`[data-name="${lane}"]`);
    const facts = [`${shown.indexOf(index) + 1} of ${shown.length}`, data.timed && clock(mention.start), speaker?.textContent];
    byId("mention").hidden = false;
    byId("mention").style.setProperty("--hue", entry.hue);
    byId("mention-text").textContent = rows[entry.number].querySelector("b").textContent;
    byId("mention-facts").textContent = [...facts, entry.note].filter(Boolean).join(" · ");
    byId("tone").hidden = !mention.tone;
    byId("tone").querySelector("path").setAttribute("d", TONE_SHAPES[mention.tone] ?? "");
    byId("tone").lastChild.textContent = mention.tone;
    showQuote(mention);
  }

  /** Turn the marks of the chosen mention on or off, in its row and in the transcript. */
  function mark(on) {
    if (!chosen) return;
    const { start, first, stop } = data.entries[chosen.number].mentions[chosen.index];
    rows[chosen.number].ariaCurrent = on ? "true" : null;
    rows[chosen.number].querySelector(".chosen")?.setAttribute("d", on ? `M${(100 * start) / data.length} 7v18` : "");
    for (const word of transcript.words.slice(first, stop)) word.classList.toggle("chosen", on);
  }

  function close() {
    mark(false);
    chosen = null;
    byId("mention").hidden = true;
  }

  function choose(number, { index = data.entries[number].best, inList = true } = {}) {
    const entry = data.entries[number];
    close();
    const shown = shownMentions(entry);
    if (!shown.length) return;
    if (!shown.includes(index)) [index] = shown;
    chosen = { number, index, text: entry.text, start: entry.mentions[index].start };
    redraw();
    if (inList) following.uncover(rows[number]);
    transcript.play(entry.mentions[index].first, chosen.start);
  }

  function redraw() {
    if (!chosen) return;
    if (rows[chosen.number].closest("[hidden]")) return close();
    mark(true);
    showCard(data.entries[chosen.number], chosen.index);
  }

  /** In a new result, the chosen mention stays chosen if it is still there. */
  function findChosen() {
    const isIt = (mention) => mention.start === chosen.start;
    const entry = chosen && data.entries.find(({ text, mentions }) => text === chosen.text && mentions.some(isIt));
    chosen = entry ? { ...chosen, number: entry.number, index: entry.mentions.findIndex(isIt) } : null;
    if (!chosen) close();
  }

  function stepPhrase(step) {
    const numbers = [...rows.keys()].filter((number) => rows[number].matches(":not([hidden]) > .phrase:enabled"));
    if (!numbers.length) return;
    const from = numbers.includes(chosen?.number) ? numbers.indexOf(chosen.number) : Math.min(-step, 0);
    const number = numbers.at((from + step) % numbers.length);
    rows[number].focus();
    choose(number);
  }

  function step(by) {
    if (!chosen) return stepPhrase(1);
    const shown = shownMentions(data.entries[chosen.number]);
    choose(chosen.number, { index: shown.at((shown.indexOf(chosen.index) + by) % shown.length), inList: false });
  }

  function filter(row, number) {
    const entry = data.entries[number];
    const starts = shownMentions(entry).map((index) => entry.mentions[index].start);
    row.disabled = !starts.length;
    row.querySelector(".count")?.replaceChildren(`${starts.length}×`);
    row.querySelector(".ticks")?.setAttribute("d", starts.map((start) => `M${(100 * start) / data.length} 11v10`).join(""));
  }

  /** The mention under a click on a lane, if the click was on or beside one. */
  function mentionAt(event, entry) {
    const box = event.target.closest(".lane")?.getBoundingClientRect();
    if (!box) return undefined;
    const shown = shownMentions(entry);
    const gaps = shown.map((index) => Math.abs(box.left + (box.width * entry.mentions[index].start) / data.length - event.clientX));
    const nearest = Math.min(...gaps);
    return nearest <= 10 ? shown[gaps.indexOf(nearest)] : undefined;
  }

  content.onRead(() => {
    rows = all("[data-entry]");
    findChosen();
    if (speakers.isFiltering()) rows.forEach(filter);
  });
  byId("overview").addEventListener("click", (event) => {
    const number = rows.indexOf(event.target.closest("[data-entry]"));
    if (number >= 0) choose(number, { index: mentionAt(event, data.entries[number]) });
  });
  speakers.onChange(() => {
    close();
    rows.forEach(filter);
  });
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  byId("close").addEventListener("click", close);
  byId("quote").addEventListener("click", following.resume);
  return { step, stepPhrase, close, redraw };
})();
