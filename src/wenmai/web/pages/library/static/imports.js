// A panel for each import, from its upload until it is dismissed.
import { confirmed, element, follow, request, t, upload } from "/static/app.js";

const BADGES = { added: "good", replaced: "good", failed: "danger", stopped: "warning" };
const UNDER_WAY = ["waiting", "reading"];
const RETRY_MILLISECONDS = 500;
const template = document.getElementById("import");
let panels = 0;

function newPanel() {
  const panel = template.content.firstElementChild.cloneNode(true);
  const [job, stage] = panel.querySelectorAll("[id]");
  job.id += ++panels;
  panel.querySelector("progress").setAttribute("aria-labelledby", (stage.id += panels));
  template.after(panel);
  return panel;
}

function offerWords({ offer, documents }) {
  const key = documents === 1 && offer.outdated === 1 ? "library.offer.file" : "library.offer.rows";
  return t(key, { name: offer.name, count: offer.outdated });
}

function fileRow(file) {
  const notes = [...file.problems];
  if (file.problem_count > notes.length) notes.push(t("library.more_problems", { count: file.problem_count - notes.length }));
  if (file.renamed && (!file.offer || file.documents === 1)) notes.push(t("library.renamed", { count: file.renamed, name: file.renamed_as }));
  if (file.documents > 1 && file.added) notes.push(t("library.rows", { count: file.documents, added: file.added }));
  if (file.state === "stopped" && file.added) notes.push(t("library.so_far", { count: file.added }));
  const kind = file.state === "added" && file.problem_count ? "warning" : (BADGES[file.state] ?? "");
  const row = element(
    "li",
    {},
    element("span", {}, file.name),
    element("span", { className: `badge ${kind}` }, t(`library.state.${file.state}`)),
    ...notes.map((note) => element("p", { className: "hint" }, note)),
  );
  if (file.offer) {
    const button = (name) => element("button", { className: "small", name, value: file.name }, t(`library.offer.${name}`));
    row.append(element("p", { className: "row offer" }, element("span", {}, offerWords(file)), button("replace"), button("keep")));
  }
  return row;
}

/** `rows` has what is shown, by name, as a zip gives way to its members. */
function showFiles(list, rows, files) {
  const names = new Set(files.map((file) => file.name));
  for (const [name, { row }] of rows) if (!names.has(name)) row.remove();
  let previous;
  for (const file of files) {
    const [known, shown] = [rows.get(file.name), JSON.stringify(file)];
    if (known?.shown !== shown) {
      const row = fileRow(file);
      if (known) known.row.replaceWith(row);
      else if (previous) previous.after(row);
      else list.prepend(row);
      rows.set(file.name, { shown, row });
    }
    previous = rows.get(file.name).row;
  }
}

function outcomeOf({ state, files }) {
  const inState = (wanted) => files.filter((file) => file.state === wanted).length;
  const added = files.reduce((sum, file) => sum + (file.state === "replaced" ? 0 : file.added), 0);
  const parts = state === "done" ? [] : [t("library.state.stopped")];
  if (added || !inState("replaced")) parts.push(t("library.added", { count: added }));
  if (inState("replaced")) parts.push(t("library.files_replaced", { count: inState("replaced") }));
  if (inState("failed")) parts.push(t("library.files_failed", { count: inState("failed") }));
  return parts.join(" · ");
}

function agreed(files) {
  const lines = files.map(({ name, offer, documents }) => {
    const effect = [t("library.offer.effect", { name: offer.name, count: offer.outdated, documents })];
    if (offer.unread) effect.push(t("library.offer.unread", { count: offer.unread }));
    return element("li", {}, element("span", {}, name), ...effect.map((words) => element("p", { className: "hint" }, words)));
  });
  const list = element("ul", { className: "plain files", tabIndex: 0 }, ...lines);
  return confirmed(t("library.offer.confirm", { count: files.length }), t("library.offer.detail"), t("library.offer.replace"), list);
}

/** `refresh` shows the library as it now is. */
async function watch(id, panel, refresh) {
  const address = `/api/imports/${id}`;
  const [title, list, bar, notice, all, close] = ["h2", "ul", ".job", ".notice", "[name=all]", ".close"].map((part) => panel.querySelector(part));
  const rows = new Map();
  const say = (words) => notice.textContent === words || Object.assign(notice, { textContent: words, hidden: !words });
  const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  let status;
  let ran = false;

  function showProgress({ details: { files } }) {
    say("");
    showFiles(list, rows, files);
    const done = files.filter((file) => !UNDER_WAY.includes(file.state)).length;
    title.textContent = t("library.files_done", { done, count: files.length });
  }

  function showResult() {
    showFiles(list, rows, status.files);
    title.textContent = outcomeOf(status);
    panel.querySelector("time").textContent = new Date(status.started * 1000).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
    say(status.state === "done" ? "" : t(`library.ended.${status.state}`, { cause: status.error ?? "", advice: t("library.partly") }));
    all.hidden = status.files.filter((file) => file.offer).length < 2;
    close.hidden = false;
  }

  for (;;) {
    try {
      status = await request(address);
      if (status.state !== "running") break;
      ran = true;
      await follow(id, bar, showProgress);
    } catch (error) {
      // The server may come back, and will then know what became of the import.
      bar.hidden = ran = true;
      if (error.message === t("library.import_dismissed")) return panel.remove();
      say(error.message === t("error.offline") ? t("library.ended.offline") : error.message);
      await pause();
    }
  }
  bar.hidden = true;
  try {
    if (ran || panel.dataset.uploaded) await refresh();
  } finally {
    showResult();
  }

  close.onclick = async () => {
    await request(address, { method: "DELETE" });
    panel.remove();
  };
  panel.classList.add("ended");
  panel.onclick = async ({ target: { name: action, value } }) => {
    if (!["replace", "all", "keep"].includes(action) || panel.ariaBusy) return;
    const files = status.files.filter((file) => file.offer && (action === "all" || file.name === value));
    const json = { files: files.map((file) => file.name) };
    panel.ariaBusy = true;
    try {
      if (action === "keep") await request(`${address}/keep`, { json });
      else if (!(await agreed(files))) return;
      else await follow((await request(`${address}/replace`, { json })).id, bar).then(refresh);
      status = await request(address);
      showResult();
      close.focus();
    } finally {
      panel.ariaBusy = null;
    }
  };
}

export async function startImport(form, refresh) {
  const panel = newPanel();
  let job;
  try {
    job = await upload("/api/documents", form, panel.querySelector(".job"));
  } finally {
    if (!job) panel.remove();
  }
  panel.dataset.uploaded = true;
  if (job) await watch(job.id, panel, refresh);
}

export function showImports(refresh) {
  for (const id of template.dataset.open.split(" ").filter(Boolean)) watch(id, newPanel(), refresh);
}
