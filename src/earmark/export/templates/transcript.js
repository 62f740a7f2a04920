// The transcript, the list of sections and the playheads follow the position.

const transcript = (() => {
  const LEAD_IN = 0.25; // Word times are rough, and a clipped first sound is hard to understand.
  const pane = byId("transcript");
  let words, sectionRows, playheads, reached;
  let [current, section, played] = [-1, -1, ""];
  let currentNumber = 0;
  let target = -1; // The word that was jumped to stays current through its lead-in.

  /** A word's number among those that were heard, from 1. No edit changes it. */
  const numberOf = (index) => index + 1 + (data.shifts.by[lastAtMost(data.shifts.firsts, index)] ?? 0);
  const indexOf = (number) => (number ? words.findIndex((_, index) => numberOf(index) >= number) : -1);

  /** What finds a word again in a new result. Several words that stand for one share its number. */
  function anchorOf(index) {
    const number = numberOf(index);
    let rank = 0;
    while (numberOf(index - rank - 1) === number) rank++;
    return { number, rank };
  }

  /** If the word is gone, the one that it was merged into. */
  function indexAt(anchor) {
    if (!anchor) return -1;
    const last = words.findLastIndex((_, index) => numberOf(index) <= anchor.number);
    return numberOf(last) === anchor.number ? Math.min(indexOf(anchor.number) + anchor.rank, last) : last;
  }

  function showWord(index) {
    if (index === current) return;
    words[current]?.classList.remove("now");
    words[index]?.classList.add("now");
    [current, currentNumber] = [index, numberOf(index)];
    following.point(words[index]);
  }

  function showSection(index) {
    sectionRows[section]?.removeAttribute("aria-current");
    sectionRows[index]?.setAttribute("aria-current", "true");
    section = index;
    byId("playing")?.replaceChildren(sectionRows[index]?.querySelector("b").textContent ?? data.title);
  }

  function showPlayed(time) {
    const share = `${((100 * time) / data.length).toFixed(1)}%`;
    if (share !== played) for (const head of playheads) head.style.setProperty("--played", share);
    played = share;
  }

  const sectionNow = () => lastAtMost(data.borders, Math.max(current, 0));

  content.onRead(() => {
    words = all("#transcript .paragraph p span");
    sectionRows = all("#sections [data-word]");
    playheads = all(".playhead, .scrubber");
    // An interjection is listed after the sentence that it overlaps, and playback follows the sentence.
    let latest = 0;
    reached = data.starts.map((start) => (latest = Math.max(latest, start)));
    [current, target] = [indexOf(currentNumber), -1];
    words[current]?.classList.add("now");
    following.replace(words[current]);
    showSection(sectionNow());
    for (const head of played ? playheads : []) head.style.setProperty("--played", played);
  });

  player.onMove((time) => {
    const early = data.starts[target] - time;
    if (!(early >= -0.01 && early <= LEAD_IN + 0.01)) target = -1;
    const index = target >= 0 ? target : data.timed ? lastAtMost(reached, time) : current;
    if (player.isPlaying() && !speakers.shows(index)) return skipFrom(index);
    showWord(index);
    if (sectionNow() !== section) showSection(sectionNow());
    showPlayed(time);
  });

  /** Playback passes over the people who are filtered out. It only goes forward, even where turns overlap. */
  function skipFrom(index) {
    target = speakers.nextShown(index, (first) => data.starts[first] >= player.position()) ?? -1;
    if (target < 0) player.toggle();
    else player.seek(Math.max(data.starts[target] - LEAD_IN, player.position()));
  }

  /** Asking for a word of someone who is filtered out ends the filter. */
  function goToWord(index, time = data.starts[index]) {
    if (!speakers.shows(index)) speakers.showEveryone();
    target = index;
    goTo(time - (byId("media") ? LEAD_IN : 0), { play: true });
  }

  function goToTime(time, options) {
    target = -1;
    goTo(time, options);
  }

  function goTo(time, options) {
    player.seek(time, options);
    following.turnOn();
    following.reveal();
  }

  function stepSection(step) {
    open(data.borders[Math.max(section, 0) + step]);
  }

  const stepTurn = () => open(speakers.nextShown(current));

  /** Go to a word or, if its speaker is filtered out, to the next turn that is shown. */
  function open(first) {
    if (first === undefined) return;
    goToWord(speakers.shows(first) ? first : (speakers.nextShown(first) ?? first));
    following.resume();
  }

  /** A reader of the overview stays there while it plays. With nothing to play, they are taken to the text. */
  function play(first, time) {
    goToWord(first, time);
    if (!player.canPlay()) following.resume();
  }

  document.addEventListener("click", (event) => {
    const { word, said } = event.target.closest("[data-word], [data-said]")?.dataset ?? {};
    const turn = speakers.turnAt(event);
    if (word) open(Number(word));
    else if (said) play(Number(said));
    else if (turn !== undefined) play(turn);
  });
  speakers.onChange(following.reveal);
  pane.addEventListener("click", (event) => {
    const index = words.indexOf(event.target);
    if (index >= 0 && getSelection().isCollapsed && !event.defaultPrevented) goToWord(index);
  });
  byId("position")?.addEventListener("input", (event) => goToTime(event.target.valueAsNumber));

  return {
    get words() { return words; },
    get current() { return current; },
    numberOf, indexOf, anchorOf, indexAt, goToWord, goToTime, play, stepSection, stepTurn,
    showTitle: () => showSection(section),
  };
})();
