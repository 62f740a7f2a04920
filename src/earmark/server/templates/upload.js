// Sends the chosen files one after another, and follows each until it is in the library.
"use strict";

const POLL_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 3000;
const QUEUE_FULL = 429;
const input = document.getElementById("files");
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
let sending = Promise.resolve();

function addCard(name) {
  const card = document.getElementById("upload").content.firstElementChild.cloneNode(true);
  const [link, status, bar] = [".name", ".aside", "progress"].map((part) => card.querySelector(part));
  link.textContent = name;
  document.getElementById("uploads").append(card);
  return {
    show(label, fraction = 0) {
      status.textContent = fraction ? `${label} ${Math.floor(100 * fraction)}%` : label;
      bar.value = fraction;
    },
    finish(recording) {
      link.href = `/recordings/${recording}`;
      status.replaceChildren(Object.assign(link.cloneNode(), { className: "pill", textContent: "Open the result" }));
      bar.remove();
    },
    fail(error) {
      status.textContent = "Failed";
      bar.replaceWith(Object.assign(document.createElement("p"), { className: "error", textContent: error.message }));
    },
  };
}

/** Only XMLHttpRequest tells how much has been sent. */
function post(file, card) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/api/uploads");
    request.responseType = "json";
    request.upload.onprogress = (event) => card.show("Sending", event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onerror = () => reject(new Error("The file could not be sent."));
    const form = new FormData();
    form.append("file", file);
    request.send(form);
  });
}

async function send(file, card) {
  const limit = Number(input.dataset.megabytes);
  if (file.size > limit * 1e6) throw new Error(`Larger than the limit of ${limit} MB.`);
  let request;
  while ((request = await post(file, card)).status === QUEUE_FULL) {
    card.show("Waiting for room in the queue");
    await pause(RETRY_MILLISECONDS);
  }
  if (request.status >= 300) throw new Error(request.response?.detail ?? request.statusText);
  return request.response;
}

async function follow(upload, card) {
  while (upload.state !== "done") {
    if (upload.state === "failed") throw new Error(upload.error);
    card.show(upload.state === "waiting" ? "In the queue" : "Indexing", upload.progress);
    await pause(POLL_MILLISECONDS);
    const response = await fetch(`/api/uploads/${upload.id}`);
    upload = await response.json();
    if (!response.ok) throw new Error(upload.detail);
  }
  card.finish(upload.recording);
}

input.addEventListener("change", () => {
  for (const file of input.files) {
    const card = addCard(file.name);
    card.show("Waiting");
    const sent = sending.then(() => send(file, card));
    sent.then((upload) => follow(upload, card)).catch(card.fail);
    sending = sent.catch(() => {});
  }
  input.value = "";
});
