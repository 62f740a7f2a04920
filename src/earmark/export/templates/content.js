// What the page shows of its result. After an edit in a library, a newer result takes its place.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
let data = JSON.parse(byId("data").textContent);

function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** The index of the last number in `sorted` that is at most `value`, or -1. */
function lastAtMost(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

const content = (() => {
  const PARTS = ["facts", "overview", "transcript", "borders"];
  const readers = [];

  /** Elements are kept where they can be, and with them the focus, what is unfolded and each paragraph's size. */
  function morph(old, fresh) {
    if (old.isEqualNode(fresh)) return;
    if (old.nodeName !== fresh.nodeName || !old.attributes || old.nodeName === "P") return old.replaceWith(fresh);
    for (const name of old.getAttributeNames()) {
      if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
    const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
    freshes.forEach((child, index) => (olds[index] ? morph(olds[index], child) : old.append(child)));
    for (const child of olds.slice(freshes.length)) child.remove();
  }

  function replace(page) {
    data = JSON.parse(page.getElementById("data").textContent);
    for (const part of PARTS) {
      if (byId(part) && page.getElementById(part)) morph(byId(part), page.getElementById(part));
    }
    for (const read of readers) read();
  }

  /** Calls `read` now, and after each replacement. */
  function onRead(read) {
    readers.push(read);
    read();
  }

  return { replace, onRead };
})();
