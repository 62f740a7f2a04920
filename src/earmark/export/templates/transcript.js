// The transcript, the list of sections and the playheads follow the position.

const transcript = (() => {
  const LEAD_IN = 0.25; // Word times are rough, and a clipped first sound is hard to understand.
  const pane = byId("transcript");
  const words = [...pane.querySelectorAll("p span")];
  const sectionRows = document.querySelectorAll("#sections [data-word]");
  const playheads = document.querySelectorAll(".playhead, .scrubber");
  const gentle = matchMedia("(prefers-reduced-motion: no-preference)");
  let [current, section, played] = [-1, -1, ""];
  let target = -1; // The word that was jumped to stays current through its lead-in.
  let following = true;

  /** Scroll to the current word if it has left the comfortable middle of the pane. */
  function reveal({ force = false } = {}) {
    const box = pane.getBoundingClientRect();
    const top = Math.max(box.top, document.querySelector("video")?.getBoundingClientRect().bottom ?? 0, 0);
    const bottom = byId("dock").getBoundingClientRect().top;
    // On a phone, someone who is reading the keyphrases is not pulled down the page.
    if (current < 0 || (!force && box.top > bottom * 0.6)) return;
    if (!speakers.shows(current)) return;
    const word = words[current];
    const y = word.getBoundingClientRect().top;
    if (y > top + 30 && y < bottom - (bottom - top) * 0.2) return;
    const near = Math.abs(y - top) < innerHeight && gentle.matches;
    word.scrollIntoView({ block: "center", behavior: near ? "smooth" : "instant" });
  }

  function setFollowing(value) {
    following = value;
    byId("follow").hidden = value;
  }

  function showWord(index) {
    if (index === current) return;
    words[current]?.classList.remove("now");
    words[index]?.classList.add("now");
    current = index;
    if (following) reveal();
  }

  function showSection(index) {
    if (index === section) return;
    sectionRows[section]?.removeAttribute("aria-current");
    sectionRows[index]?.setAttribute("aria-current", "true");
    section = index;
    byId("playing")?.replaceChildren(data.titles[index] ?? "");
  }

  // An interjection is listed after the sentence that it overlaps, and playback follows the sentence.
  let latest = 0;
  const reached = data.starts.map((start) => (latest = Math.max(latest, start)));

  player.onMove((time) => {
    const early = data.starts[target] - time;
    if (!(early >= -0.01 && early <= LEAD_IN + 0.01)) target = -1;
    const index = target >= 0 ? target : data.timed ? lastAtMost(reached, time) : current;
    if (player.isPlaying() && !speakers.shows(index)) return skipFrom(index);
    showWord(index);
    showSection(lastAtMost(data.borders, Math.max(current, 0)));
    const share = `${((100 * time) / data.length).toFixed(1)}%`;
    if (share !== played) for (const head of playheads) head.style.setProperty("--played", share);
    played = share;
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
    setFollowing(true);
    target = index;
    player.seek(time - (byId("media") ? LEAD_IN : 0), { play: true });
    reveal();
  }

  function goToTime(time, options) {
    setFollowing(true);
    target = -1;
    player.seek(time, options);
  }

  function follow() {
    setFollowing(true);
    reveal({ force: true });
  }

  function stepSection(step) {
    open(data.borders[Math.max(section, 0) + step]);
  }

  const stepTurn = () => open(speakers.nextShown(current));

  /** Go to a word or, if its speaker is filtered out, to the next turn that is shown. */
  function open(first) {
    if (first === undefined) return;
    goToWord(speakers.shows(first) ? first : (speakers.nextShown(first) ?? first));
    follow();
  }

  /** A reader of the summary stays there while it plays. With nothing to play, they are taken to the text. */
  function play(first) {
    goToWord(first);
    if (!byId("media")) follow();
  }

  document.addEventListener("click", (event) => {
    const { word, said } = event.target.closest("[data-word], [data-said]")?.dataset ?? {};
    const turn = speakers.turnAt(event);
    if (word) open(Number(word));
    else if (said) play(Number(said));
    else if (turn !== undefined) play(turn);
  });
  speakers.onChange(() => following && reveal());
  pane.addEventListener("click", (event) => {
    const index = words.indexOf(event.target);
    if (index >= 0 && getSelection().isCollapsed) goToWord(index);
  });

  const letGo = () => player.isPlaying() && setFollowing(false);
  for (const gesture of ["wheel", "touchmove"]) pane.addEventListener(gesture, letGo, { passive: true });
  pane.addEventListener("pointerdown", (event) => event.target === pane && letGo());
  addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (/^(Page|Home|End|ArrowUp|ArrowDown)/.test(key) || (key === "f" && (ctrlKey || metaKey))) letGo();
  }, { capture: true });
  byId("follow").addEventListener("click", follow);
  byId("position")?.addEventListener("input", (event) => goToTime(event.target.valueAsNumber));

  showSection(0);
  return { words, goToWord, goToTime, follow, stepSection, stepTurn };
})();
