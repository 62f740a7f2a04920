// The position in the recording, and the player when there is one.
// Without word times, positions count words instead of seconds.

const player = (() => {
  const SPEEDS = [1, 1.25, 1.5, 2, 0.75];
  const media = byId("media");
  const listeners = [];
  let position = 0;
  let waiting = null; // A move that was asked for before the recording had loaded.
  let frame;

  function moveTo(time) {
    position = time;
    for (const listener of listeners) listener(time);
  }

  function seek(time, { play = false } = {}) {
    moveTo(Math.min(Math.max(time, 0), data.length));
    if (!media) return;
    if (media.readyState === media.HAVE_NOTHING) waiting = { play };
    else media.currentTime = position;
    // Playing before it has loaded lets out a moment of the opening, but a phone plays only if asked during the tap.
    if (waiting && !navigator.userActivation?.isActive) return;
    // Browsers may refuse to play before the first click; the position is kept all the same.
    if (play && media.src) media.play().catch(() => {});
  }

  function toggle() {
    if (media?.paused) seek(media.ended ? 0 : position, { play: true });
    else media?.pause();
  }

  function track() {
    cancelAnimationFrame(frame);
    if (!waiting) moveTo(media.currentTime);
    if (!media.paused) frame = requestAnimationFrame(track);
  }

  /** Browsers seek badly in a long data: address, so the pieces become a blob, one at a time. */
  async function loadRecording() {
    const parts = [];
    for (const piece of document.querySelectorAll(".recording")) {
      const text = atob(piece.textContent);
      const bytes = new Uint8Array(text.length);
      for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
      parts.push(new Blob([bytes]));
      piece.remove();
      await pause(0);
    }
    media.src = URL.createObjectURL(new Blob(parts, { type: data.mimeType }));
    byId("play").ariaBusy = false;
  }

  function showPosition(time) {
    const label = clock(time);
    if (byId("elapsed").textContent === label) return;
    byId("elapsed").textContent = label;
    byId("position").value = time;
    byId("position").ariaValueText = label;
  }

  function connect() {
    listeners.push(showPosition);
    media.addEventListener("loadedmetadata", () => {
      const move = waiting;
      waiting = null;
      if (move) seek(position, move);
    });
    for (const change of ["play", "pause"]) {
      media.addEventListener(change, () => (byId("play").ariaLabel = media.paused ? "Play" : "Pause"));
    }
    media.addEventListener("timeupdate", track);
    media.addEventListener("error", () => (byId("problem").hidden = false));
    byId("problem").hidden = !media.error;
    byId("play").addEventListener("click", toggle);
    byId("speed").addEventListener("click", () => {
      media.playbackRate = SPEEDS[(SPEEDS.indexOf(media.playbackRate) + 1) % SPEEDS.length];
    });
    media.addEventListener("ratechange", () => (byId("speed").textContent = `${media.playbackRate}×`));
    if (!data.mimeType) return;
    byId("play").ariaBusy = true;
    addEventListener("DOMContentLoaded", loadRecording);
  }

  if (media) connect();
  return {
    seek,
    toggle,
    onMove: (listener) => listeners.push(listener),
    position: () => position,
    canPlay: () => Boolean(media) && !media.error,
    isPlaying: () => media?.paused === false,
  };
})();
