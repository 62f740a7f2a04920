// Keeps the current word in view, until the reader goes elsewhere.

const following = (() => {
  const SETTLING_FRAMES = 3; // After a long jump, the paragraphs around the word take their true heights.
  const [pane, video] = [byId("transcript"), document.querySelector("video")];
  const gentle = matchMedia("(prefers-reduced-motion: no-preference)");
  let word = null;
  let isOn = true;
  let settling = 0;
  let last = { scrolled: 0, away: 0 };

  const scroller = () => (getComputedStyle(pane).overflowY === "auto" ? pane : document.documentElement);

  /** The part of the window in which the text is covered neither by the picture nor by the dock. */
  function band() {
    const [box, picture] = [pane.getBoundingClientRect(), video?.getBoundingClientRect()];
    const covered = picture?.right > box.left + 1 ? picture.height : 0;
    const [top, bottom] = [scroller() === pane ? box.top : covered, byId("dock").getBoundingClientRect().top];
    return { top, bottom, height: bottom - top };
  }

  /** How far the page is scrolled, and how far the word lies outside the band's comfortable middle. */
  function measure() {
    const [{ top, bottom, height }, box] = [band(), word.getBoundingClientRect()];
    const away = Math.max(top + Math.min(30, 0.1 * height) - box.top, box.bottom - (bottom - 0.2 * height), 0);
    return { scrolled: scroller().scrollTop, away };
  }

  /** Links, the focus and the browser's own search then keep clear of the picture and the dock too. */
  function padScrolling() {
    document.documentElement.style.scrollPadding = `${band().top}px 0 ${byId("dock").offsetHeight}px`;
  }

  /** The dock grows when a mention is chosen, and may then cover what was pressed. */
  function uncover(part) {
    padScrolling();
    part.scrollIntoView({ block: "nearest" });
  }

  function settle(frames = SETTLING_FRAMES, then = () => {}) {
    cancelAnimationFrame(settling);
    settling = frames && requestAnimationFrame(() => settle(frames - 1, then));
    if (frames) return;
    then();
    if (word) last = measure();
  }

  function reveal({ force = false } = {}) {
    if (!word || word.closest("[hidden]")) return;
    last = measure();
    const { top, height } = band();
    // On a phone, someone who is reading the keyphrases is not pulled down the page.
    if (!isOn || !last.away || (!force && pane.getBoundingClientRect().top > top + 0.6 * height)) return;
    padScrolling();
    const isNear = last.away < height && gentle.matches;
    const show = () => word?.scrollIntoView({ block: "center", behavior: isNear ? "smooth" : "instant" });
    show();
    if (!isNear) settle(SETTLING_FRAMES, () => isOn && show());
  }

  function turn(on) {
    isOn = on;
    byId("follow").hidden = on;
  }

  const letGo = () => player.isPlaying() && turn(false);

  /** Our own scrolling only brings the word nearer. Any other is the reader's, or their browser's Find. */
  function noticeScrolling() {
    if (!word || !isOn || settling) return;
    const now = measure();
    if (now.scrolled !== last.scrolled && now.away > last.away + 2) letGo();
    last = now;
  }

  function point(next) {
    noticeScrolling();
    word = next;
    reveal();
  }

  function resume() {
    turn(true);
    reveal({ force: true });
  }

  for (const gesture of ["wheel", "touchmove"]) pane.addEventListener(gesture, letGo, { passive: true });
  addEventListener("scroll", noticeScrolling, { capture: true, passive: true });
  addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "F3" || (/^[fg]$/i.test(key) && (ctrlKey || metaKey))) letGo();
  });
  byId("follow").addEventListener("click", resume);
  const sizes = new ResizeObserver(() => {
    padScrolling();
    if (player.isPlaying()) reveal();
  });
  for (const part of [byId("dock"), video].filter(Boolean)) sizes.observe(part);
  return { point, replace: (same) => (word = same), reveal, uncover, resume, turnOn: () => turn(true), scroller, band, settle };
})();
