// While editing, the arrow keys move a cursor through the transcript's words.

const cursor = (() => {
  const pane = byId("transcript");
  let number = 0;

  const isShown = (word) => word.textContent && !word.closest("[hidden]");

  /** Where it was left; at first, on the word being played or the first in view. */
  function index() {
    if (number) return transcript.indexOf(number);
    return transcript.current >= 0 ? transcript.current : Math.max(transcript.words.indexOf(following.firstInView()), 0);
  }

  const marked = () => pane.querySelector(".cursor");

  function mark(word) {
    marked()?.classList.remove("cursor");
    word?.classList.add("cursor");
  }

  function forget() {
    number = 0;
    mark(null);
  }

  // Several words that stand for one have its number, so the marked word comes first.
  const at = () => (marked() ? transcript.words.indexOf(marked()) : index());

  function moveTo(place) {
    const word = transcript.words[place];
    if (!word) return;
    number = transcript.numberOf(place);
    mark(word);
    word.scrollIntoView({ block: "nearest" });
    byId("cursor-word").textContent = word.textContent;
  }

  /** To the next word that is shown, and that passes the test. */
  function step(by, test = () => true) {
    let place = at() + by;
    while (transcript.words[place] && !(isShown(transcript.words[place]) && test(transcript.words[place]))) place += by;
    moveTo(place);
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
    const isChosen = document.activeElement === pane && number;
    moveTo(isChosen || transcript.current < 0 ? at() : transcript.current);
    pane.focus({ preventScroll: true });
    correcting.open(at());
  }

  content.onRead(() => mark(transcript.words[transcript.indexOf(number)]));
  editing.onTurn(forget);
  pane.addEventListener("pointerdown", forget);
  pane.addEventListener("focus", () => editing.isOn() && pane.matches(":focus-visible") && mark(transcript.words[at()]));
  return { marked, step, stepLine, correct };
})();
