// A library's page sends each edit to the server, and then takes the new result from it.

(() => {
  const RETRY_MILLISECONDS = 1500;
  const LONGEST_PRESS_MILLISECONDS = 5000; // After a drag, a browser may go on taking the button as down.
  const PASSING = [408, 502, 503, 504];
  const { url } = data.editing;
  const unsent = new Set();
  const stored = [];
  let [sending, refreshing] = [Promise.resolve(), Promise.resolve()];

  /** Tries until the server answers. Every request here may safely be made twice. */
  async function request(address, options) {
    for (let tries = 0; ; tries++) {
      const response = await fetch(address, options).catch(() => null);
      if (tries && response?.ok) editing.say("The server answers again.");
      if (response?.ok || (response?.status === 404 && options?.method === "DELETE")) return response;
      if (response && !PASSING.includes(response.status)) {
        const { detail } = await response.json().catch(() => ({}));
        if (response.status === 401) throw new Error("you are signed out; reload the page to sign in");
        throw new Error(typeof detail === "string" ? detail : `the server answered with status ${response.status}`);
      }
      editing.say("The server cannot be reached. Trying again…");
      await pause(RETRY_MILLISECONDS);
    }
  }

  async function store(rule) {
    const body = JSON.stringify({ rules: [rule.line], all_recordings: Boolean(rule.forAll) });
    const response = await request(`${url}?wait=false`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    [rule.id] = (await response.json()).corrections;
  }

  const withdraw = (rule) => rule.id && request(`${url}/${rule.id}?wait=false`, { method: "DELETE" });

  async function send(change) {
    try {
      for (const rule of change.rules) await (change.isUndo ? withdraw(rule) : store(rule));
      stored.push(change);
      editing.say("Saved. Updating the phrases…");
      refreshSoon();
    } catch (error) {
      edits.forget([change]);
      editing.say(`Not saved: ${error.message}`, { isProblem: true });
      if (change.rules.length > 1) refreshSoon(); // Some may have been.
    }
    unsent.delete(change);
  }

  /** A click is lost if its word is replaced while the button is down. */
  async function buttonReleased() {
    const deadline = performance.now() + LONGEST_PRESS_MILLISECONDS;
    while (document.body.matches(":active") && performance.now() < deadline) await pause(50);
  }

  function showResult(page, settled) {
    bookmark.keep(() => {
      preview.clear();
      content.replace(page);
      edits.forget(settled);
    });
  }

  function tellOutcome(settled) {
    const ids = settled.filter((change) => !change.isUndo).map((change) => change.rules[0].id);
    const idle = rules.inForce(data.editing.rules).find((rule) => ids.includes(rule.id) && !rule.matches);
    if (idle) editing.say(`Saved, but “${idle.old}” was not found there.`, { isProblem: true });
    else if (!unsent.size && !stored.length && !byId("edit-status").matches(".problem")) editing.say("Saved.");
  }

  /** The server lists the corrections once it has applied them. Others may have made some. */
  async function refresh() {
    const settled = stored.splice(0);
    const state = (listed) => String(listed.filter((rule) => rule.id).map((rule) => [rule.id, rule.matches]));
    try {
      const kept = await (await request(url)).json();
      if (!settled.length && state(kept) === state(data.editing.rules)) return;
      const text = await (await request(location.pathname)).text();
      await buttonReleased();
      showResult(new DOMParser().parseFromString(text, "text/html"), settled);
      if (settled.length) tellOutcome(settled);
    } catch (error) {
      stored.unshift(...settled);
      editing.say(`The phrases were not updated: ${error.message}`, { isProblem: true });
    }
  }

  const refreshSoon = () => (refreshing = refreshing.then(refresh));

  edits.keepWith((change) => {
    unsent.add(change);
    editing.say("Saving…");
    sending = sending.then(() => send(change));
  });
  editing.onTurn((on) => on && refreshSoon());
  addEventListener("focus", () => editing.isOn() && refreshSoon());
  addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());
})();
