// While editing, the arrow keys move a cursor through the transcript's words.

const cursor = (() => {
  const pane = byId("transcript");
  let anchor = null;

  const isShown = (word) => word.textContent && !word.closest("[hidden]");

  /** Where it was left; at first, on the word being played or the first in view. */
  function index() {
    if (anchor) return transcript.indexAt(anchor);
    return transcript.current >= 0 ? transcript.current : Math.max(transcript.words.indexOf(bookmark.firstInView()), 0);
  }

  const marked = () => pane.querySelector(".cursor");

  function mark(word) {
    marked()?.classList.remove("cursor");
    word?.classList.add("cursor");
  }

  function forget() {
    anchor = null;
    mark(null);
  }

  // Playback moves on from the word that was marked when the pane took the focus.
  const at = () => (marked() ? transcript.words.indexOf(marked()) : index());

  function moveTo(to) {
    const word = transcript.words[to];
    if (!word) return;
    anchor = transcript.anchorOf(to);
    bookmark.attendTo(to);
    mark(word);
    word.scrollIntoView({ block: "nearest" });
    byId("cursor-word").textContent = word.textContent;
  }

  /** To the next word that is shown, and that passes the test. */
  function step(by, test = () => true) {
    let to = at() + by;
    while (transcript.words[to] && !(isShown(transcript.words[to]) && test(transcript.words[to]))) to += by;
    moveTo(to);
  }

  function stepLine(by) {
    const from = transcript.words[at()]?.getBoundingClientRect();
    const lines = (word) => (by * (word.getBoundingClientRect().top - from.top)) / from.height;
    const isLevel = (word) => Math.abs(word.getBoundingClientRect().left - from.left) < word.offsetWidth + 4;
    step(by, (word) => lines(word) > 2.2 || (lines(word) > 0.5 && isLevel(word)));
  }

  function correct() {
    editing.turn(true);
    if (!transcript.words.length) return;
    const isChosen = document.activeElement === pane && anchor;
    moveTo(isChosen || transcript.current < 0 ? at() : transcript.current);
    pane.focus({ preventScroll: true });
    correcting.open(at());
  }

  content.onRead(() => mark(transcript.words[transcript.indexAt(anchor)]));
  editing.onTurn(forget);
  pane.addEventListener("pointerdown", forget);
  pane.addEventListener("focus", () => editing.isOn() && pane.matches(":focus-visible") && mark(transcript.words[at()]));
  return { step, stepLine, correct };
})();
