// Download, Rename and Remove, on a recording's page.

import { request } from "./api.js";
import { save } from "./saving.js";

const controls = document.getElementById("library-controls");
const { api } = controls.dataset;

/** Runs an action of a dialog, and shows there why it failed. */
async function attempt(dialog, action) {
  const alert = dialog.querySelector("[role=alert]");
  alert.textContent = "";
  try {
    await action();
  } catch (error) {
    alert.textContent = error.message;
  }
}

function onSubmit(id, action) {
  const dialog = document.getElementById(id);
  dialog?.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (dialog.ariaBusy === "true") return;
    dialog.ariaBusy = true;
    await attempt(dialog, () => action(event.target, dialog));
    dialog.ariaBusy = false;
  });
}

function open(dialog) {
  dialog.querySelector("form").reset();
  dialog.querySelector("[role=alert]").textContent = "";
  dialog.showModal();
  dialog.querySelector("input")?.select();
}

async function download(link) {
  const dialog = link.closest("dialog");
  const status = dialog.querySelector("[role=status]");
  status.textContent = "Making the file…";
  await attempt(dialog, async () => {
    const response = await request("GET", link.href).finally(() => (status.textContent = ""));
    status.textContent = `Saved ${await save(response)}`;
  });
}

/** In place, so that the recording plays on. */
function showName(name) {
  document.title = `${name} · Earmark`;
  for (const element of document.querySelectorAll("h1, #remove-heading bdi")) element.textContent = name;
  controls.querySelector("[name=name]").defaultValue = name;
}

onSubmit("rename-dialog", async (form, dialog) => {
  const response = await request("PATCH", api, { name: new FormData(form).get("name") });
  showName((await response.json()).name);
  dialog.close();
});

onSubmit("remove-dialog", async () => {
  await request("DELETE", api).catch((error) => {
    if (error.status !== 404) throw error; // Someone else was quicker.
  });
  location.replace("/recordings");
});

controls.addEventListener("click", (event) => {
  const target = event.target.closest("[data-opens], [data-closes], [download]");
  if (!target) return;
  event.preventDefault();
  if (target.matches("[data-opens]")) open(document.getElementById(target.dataset.opens));
  else if (target.matches("[data-closes]")) target.closest("dialog").close();
  else download(target);
});

// On a slow link the page shows before this script arrives, and a press would be lost.
for (const button of controls.querySelectorAll("[data-opens]")) button.disabled = false;
