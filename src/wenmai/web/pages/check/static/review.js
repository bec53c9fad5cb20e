import { notify, request, t } from "/static/app.js";

const byId = (id) => document.getElementById(id);
const CONTROLS = "[data-dismiss], [data-restore], [data-settle]";
const OPPOSITE = { dismiss: "restore", restore: "dismiss" };
const TYPING_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 3000;
// Passages are numbered anew when a check is run again, so each decision says which run it was made on.
const { address, run } = byId("review").dataset;
const undoings = [];
let busy = false;
let refreshes = 0;

/** Show the document as it now stands. What the reader is typing stays. */
async function refresh() {
  const turn = ++refreshes;
  const fresh = await request(location.pathname + location.search, { html: true });
  if (turn < refreshes) return; // a later answer is newer
  const [mark, focused] = [byId("mark"), document.activeElement];
  byId("review").replaceWith(fresh.getElementById("review"));
  byId("mark").replaceWith(mark);
  if (mark.contains(focused)) focused.focus({ preventScroll: true });
  byId("standing")?.replaceChildren(...fresh.getElementById("standing").childNodes);
}

/** Send a decision. The reader keeps their place and their focus. */
async function change(action, json, button) {
  const place = [...byId("review").querySelectorAll(CONTROLS)].indexOf(button);
  const top = button.closest(".finding")?.getBoundingClientRect().top;
  const findings = () => [...document.querySelectorAll(".finding")];
  const finding = findings().indexOf(button.closest(".finding"));
  await request(`${address}/${action}?run=${run}`, { json });
  await refresh();
  if (place < 0) return;
  const next = findings()[finding]; // the same place with another source, or else the next place
  if (next) scrollBy(0, next.getBoundingClientRect().top - top);
  const controls = [...byId("review").querySelectorAll(CONTROLS)].slice(0, place + 1);
  const focused = next?.querySelector(CONTROLS) ?? controls.findLast((control) => control.checkVisibility());
  focused?.focus({ preventScroll: true });
}

async function act(button) {
  if (button.id === "undo") {
    await change(...undoings.at(-1), button);
    undoings.pop();
  } else {
    const action = ["dismiss", "restore", "settle"].find((name) => name in button.dataset);
    const json = JSON.parse(button.dataset[action]);
    const before = button.parentElement.querySelector("[aria-pressed=true]")?.dataset.settle;
    await change(action, json, button);
    undoings.push(action === "settle" ? [action, JSON.parse(before ?? '{"same": null}')] : [OPPOSITE[action], json]);
  }
  byId("undo").disabled = !undoings.length;
}

document.addEventListener("click", async ({ target, detail: clicks }) => {
  const button = target.closest(`${CONTROLS}, #undo`);
  // The second click of a double click would land on the next passage's button.
  if (!button || busy || (clicks > 1 && button.id !== "undo")) return;
  busy = true;
  try {
    await act(button);
  } catch (error) {
    notify(error.message);
  } finally {
    busy = false;
  }
});

const { reviewed, note, saved } = byId("mark").elements;
let typing = null;
let saving = Promise.resolve();
let failed = false;

// Each field is sent alone, so that another tab's change to the other one stays. `keepalive` outlasts the page.
const mark = (json, query = "") => request(`${address}/review${query}`, { json, keepalive: true });

function saveNote({ leaving = false } = {}) {
  if (typing === null) return;
  clearTimeout(typing);
  typing = null;
  const send = async () => {
    try {
      await mark({ note: note.value });
      failed = false;
      if (typing === null) saved.value = t("check.saved");
    } catch (error) {
      failed = true;
      saved.value = t("check.not_saved", { cause: error.message });
      typing ??= setTimeout(saveNote, RETRY_MILLISECONDS);
    }
    saved.classList.toggle("failed", failed);
  };
  saving = leaving ? send() : saving.then(send);
}

note.addEventListener("input", () => {
  if (!failed) saved.value = "";
  clearTimeout(typing);
  typing = setTimeout(saveNote, TYPING_MILLISECONDS);
});
note.addEventListener("blur", () => saveNote());
addEventListener("beforeunload", (event) => failed && event.preventDefault());
addEventListener("pagehide", () => saveNote({ leaving: true }));
reviewed.addEventListener("change", async () => {
  const wanted = reviewed.checked;
  await mark({ reviewed: wanted }, `?run=${run}`).catch((error) => {
    reviewed.checked = !wanted;
    throw error;
  });
  await refresh();
});

// On a slow connection, the reader may have begun before this script arrived.
if (note.value !== note.defaultValue) note.dispatchEvent(new Event("input"));
if (reviewed.checked !== reviewed.defaultChecked) reviewed.dispatchEvent(new Event("change"));
