// The reader's place in the transcript, which stays still when a new result changes the text around it.

const bookmark = (() => {
  const NEARBY_PARAGRAPHS = 15; // More than fit between a word and the edge of a tall window.
  let attended = null;

  /** The word that the reader is working on, by keyboard or by mouse. */
  const attendTo = (index) => (attended = transcript.anchorOf(index));

  /** The first word in view, unless the reader is elsewhere on the page. */
  function firstInView() {
    const { top, bottom } = following.band();
    const isBelow = (part) => part.getBoundingClientRect().bottom > top + 10;
    const paragraph = all(".paragraph p").find((text) => isBelow(text.parentElement) && isBelow(text));
    const first = paragraph && [...paragraph.querySelectorAll("span")].find(isBelow);
    return first?.getBoundingClientRect().top < bottom ? first : undefined;
  }

  function isInView(word) {
    const [{ top, bottom }, box] = [following.band(), word.getBoundingClientRect()];
    return box.bottom > top && box.top < bottom;
  }

  /** A paragraph out of view has a guessed height, and would shift the word when it took its true one. */
  function layOutAround(word) {
    const paragraphs = all(".paragraph:not([hidden])");
    const middle = paragraphs.indexOf(word.closest(".paragraph"));
    paragraphs.forEach((one, index) => one.classList.toggle("laid-out", Math.abs(index - middle) <= NEARBY_PARAGRAPHS));
  }

  function wordToHold() {
    const scroller = following.scroller();
    const isInOverview = scroller === document.documentElement && byId("overview").contains(document.activeElement);
    if (!scroller.scrollTop || isInOverview) return undefined;
    const word = transcript.words[transcript.indexAt(attended)];
    return word && isInView(word) ? word : firstInView();
  }

  function keep(change) {
    const held = wordToHold();
    const anchor = held && transcript.anchorOf(transcript.words.indexOf(held));
    const top = held?.getBoundingClientRect().top;
    following.settle();
    change();
    const successor = transcript.words[transcript.indexAt(anchor)];
    if (!successor) return;
    layOutAround(successor);
    following.scroller().scrollBy(0, successor.getBoundingClientRect().top - top);
  }

  return { attendTo, firstInView, keep };
})();
