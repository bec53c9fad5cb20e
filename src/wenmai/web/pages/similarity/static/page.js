import { dropzone, element, follow, notify, request, t, upload } from "/static/app.js";
import { modelAllowed } from "/static/model.js";

const WHOLE_TEXT_MEASURES = ["lcs", "edit", "meaning"];
const panel = document.getElementById("progress");

/** On submit, start a job, follow it, and go to what it made. `onFailure` gets the details of one that failed. */
function submitsJob(form, start, folder, onFailure = () => {}) {
  const button = form.querySelector(".primary");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      const started = await start(new FormData(form));
      const job = started && (await follow(started.id, panel));
      if (job?.state === "done") location.assign(`/similarity/${folder}/${job.details.key}`);
      if (job?.state === "failed") onFailure(job.details);
    } finally {
      button.disabled = false;
    }
  });
}

function setUpOpening(form) {
  let corpus = [];
  let stopList;
  const showSource = () => (document.getElementById("from-files").hidden = form.elements.source.value !== "files");
  form.addEventListener("change", showSource);
  addEventListener("pageshow", showSource);
  const question = document.getElementById("which-column");
  const column = form.elements.text_field;
  let answer;
  const askColumn = ({ columns }) => {
    if (!columns) return;
    // These buttons submit the form again.
    const buttons = columns.map((name) => element("button", { onclick: () => (column.value = answer = name) }, name));
    question.querySelector(".row").replaceChildren(...buttons);
    [panel.hidden, question.hidden] = [true, false];
    buttons[0].focus();
  };
  dropzone(document.getElementById("corpus"), (files) => {
    corpus = files;
    question.hidden = true;
    if (column.value === answer) column.value = ""; // it was about other files
  });
  dropzone(document.getElementById("stop-list"), ([file]) => {
    stopList = file;
    form.elements.stop.value = "own";
  });
  const start = (fields) => {
    question.hidden = true;
    const [fromFiles, stop] = [fields.get("source") === "files", fields.get("stop")];
    if (fromFiles && !corpus.length) return notify(t("similarity.choose_first"), "warning");
    if (stop === "own" && !stopList) return notify(t("similarity.choose_stop_list"), "warning");
    for (const [name, value] of [...fields]) if (value === "" || name === "stop") fields.delete(name);
    if (fromFiles) corpus.forEach((file) => fields.append("files", file));
    if (stop === "own") fields.set("stop_list", stopList);
    fields.set("keep_stop_words", stop === "none");
    return upload("/api/similarity/corpora", fields, panel);
  };
  submitsJob(form, start, "corpora", askColumn);
}

function setUpMeasuring(form) {
  const { measure, classic } = form.elements;
  const explain = () => {
    classic.disabled = WHOLE_TEXT_MEASURES.includes(measure.value);
    const kind = measure.value === "bm25" && classic.value === "true" ? "classic_bm25" : measure.value;
    document.getElementById("measure-about").textContent = t(`similarity.explained.${kind}`);
  };
  // Classic BM25 scores long texts on one subject below 0, so it has to be asked for.
  let preferred = classic.value;
  classic.addEventListener("change", () => (preferred = classic.value));
  measure.addEventListener("change", () => (classic.value = ["bm25", "meaning"].includes(measure.value) ? "false" : preferred));
  form.addEventListener("change", explain);
  addEventListener("pageshow", explain);
  explain();
  const address = `/api/similarity/corpora/${form.dataset.corpus}/pairs`;
  const problem = document.getElementById("model-problem");
  measure.addEventListener("change", () => (problem.hidden = true));
  const start = async (fields) =>
    (measure.value !== "meaning" || (await modelAllowed(problem))) && request(address, { json: Object.fromEntries(fields) });
  submitsJob(form, start, "pairs");
}

async function showPair(link) {
  const article = (await request(link.getAttribute("href"), { html: true })).querySelector(".pair");
  const close = element("button", { autofocus: true }, t("action.close"));
  article.querySelector(".back").replaceWith(close);
  document.querySelector("dialog.wide")?.remove();
  const dialog = element("dialog", { className: "wide", ariaLabel: article.querySelector("h1").textContent }, article);
  close.onclick = () => dialog.close();
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.onclose = () => dialog.remove();
  link.focus({ preventScroll: true }); // where the dialog gives the focus back
  document.body.appendChild(dialog).showModal();
}

/** Sorting, paging and the heat map change in place, so that the reader keeps her place and her focus. */
async function showInPlace(section, link) {
  section.ariaBusy = true;
  try {
    const page = await request(link.href, { html: true });
    history.replaceState(null, "", link.href);
    section.replaceChildren(...page.getElementById(section.id).children);
  } finally {
    section.ariaBusy = null;
  }
  const twin = link.id ? `#${link.id}` : `.pager [rel="${link.rel}"]`;
  (section.querySelector(twin) ?? section.querySelector(".pager [aria-current]"))?.focus({ preventScroll: true });
  if (section.getBoundingClientRect().top < 0 && !link.id) section.scrollIntoView();
}

function setUpPairs(section) {
  section.addEventListener("click", (event) => {
    const link = event.target.closest("a") ?? event.target.closest("tbody tr")?.querySelector("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.hasAttribute("data-pair")) showPair(link);
    else showInPlace(section, link);
  });
}

/** "And N more" brings the rest of a document's words into its row. */
function setUpWords(table) {
  table.addEventListener("click", async (event) => {
    const link = event.target.closest("a.more");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const cell = link.closest("td");
    cell.replaceChildren(...(await request(link.href, { html: true })).querySelector("td.words").childNodes);
    cell.tabIndex = -1;
    cell.focus({ preventScroll: true });
  });
}

let writing = Promise.resolve(); // files take turns, as they share one progress bar

async function download(address) {
  const bar = document.getElementById("writing");
  const job = await follow((await request(address, { method: "POST" })).id, bar);
  bar.hidden = true;
  if (job.state === "failed") notify(job.error);
  if (job.state === "done") element("a", { href: `/api/similarity/files/${job.id}`, download: "" }).click();
}

document.addEventListener("click", ({ target }) => {
  const address = target.dataset.file;
  if (address) writing = writing.then(() => download(address)).catch((error) => notify(error.message));
});

const parts = { open: setUpOpening, measure: setUpMeasuring, scored: setUpPairs, "by-document": setUpWords };
for (const [id, setUp] of Object.entries(parts)) {
  const found = document.getElementById(id);
  if (found) setUp(found);
}
