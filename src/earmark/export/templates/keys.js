// The keyboard, and addresses that end in #t=SECONDS.

(() => {
  const skip = (seconds) => data.timed && transcript.goToTime(player.position() + seconds);
  const showKeys = () => byId("keys").showModal();
  const ANYWHERE = {
    ArrowRight: () => mentions.step(1),
    ArrowLeft: () => mentions.step(-1),
    n: () => mentions.step(1),
    p: () => mentions.step(-1),
    j: () => mentions.stepPhrase(1),
    k: () => mentions.stepPhrase(-1),
    "]": () => transcript.stepSection(1),
    "[": () => transcript.stepSection(-1),
    ".": () => skip(10),
    ",": () => skip(-10),
    s: speakers.step,
    t: transcript.stepTurn,
    f: transcript.follow,
    Escape: () => (byId("mention").hidden ? speakers.showEveryone() : mentions.close()),
    "?": showKeys,
  };
  const WITHIN = {
    ".phrase": { ArrowDown: ANYWHERE.j, ArrowUp: ANYWHERE.k },
    "#position": { ArrowRight: ANYWHERE["."], ArrowLeft: ANYWHERE[","] },
  };
  let pressed = null;

  /** Space presses a button that was tabbed to. Once that has been pressed, it pauses instead. */
  function spaceAction(target) {
    const fresh = target.matches("button, summary") && target !== pressed && target.ariaCurrent !== "true";
    return byId("media") && !fresh ? player.toggle : undefined;
  }

  function actionFor({ key, target }) {
    if (key === " ") return spaceAction(target);
    const place = Object.keys(WITHIN).find((selector) => target.matches(selector));
    return WITHIN[place]?.[key] ?? ANYWHERE[key];
  }

  document.addEventListener("keydown", (event) => {
    // Many layouts need AltGr or Option to type a bracket.
    const shortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    const action = shortcut || byId("keys").open ? undefined : actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  document.addEventListener("click", (event) => (pressed = event.target.closest("#dock button:not(#speed), button.row, [data-word]")));
  byId("show-keys").addEventListener("click", showKeys);

  function openAtTime() {
    const time = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
    if (!data.timed || !Number.isFinite(time)) return;
    transcript.goToTime(time, { play: true });
    transcript.follow();
  }

  addEventListener("hashchange", openAtTime);
  openAtTime();
})();
