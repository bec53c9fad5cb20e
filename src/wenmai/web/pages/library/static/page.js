import { confirmed, dropzone, element, follow, notify, request, t, upload } from "/static/app.js";
import { showMeaning } from "/static/library/meaning.js";

const BADGES = { added: "good", failed: "danger", stopped: "warning" };
const UNDER_WAY = ["waiting", "reading"];
const byId = (id) => document.getElementById(id);
const selected = () => [...document.querySelectorAll("[name=id]:checked")].map((box) => box.value);
let imports = 0;

async function refresh() {
  const fresh = await request(location.href, { html: true });
  for (const id of ["held", "listing"]) byId(id).replaceWith(fresh.getElementById(id));
  showMeaning(fresh);
  byId("tools").hidden = byId("listing").dataset.held === "0";
  byId("remove-selected").disabled = true;
  await showFiles();
}

function newPanel() {
  const panel = byId("import").content.firstElementChild.cloneNode(true);
  const [job, stage] = panel.querySelectorAll("[id]");
  job.id += ++imports;
  panel.querySelector("progress").setAttribute("aria-labelledby", (stage.id += imports));
  panel.querySelector(".close").onclick = () => panel.remove();
  byId("import").after(panel);
  return panel;
}

function fileRow(file) {
  const notes = [...file.problems];
  if (file.problem_count > notes.length) notes.push(t("library.more_problems", { count: file.problem_count - notes.length }));
  if (file.renamed) notes.push(t("library.renamed", { count: file.renamed, name: file.renamed_as }));
  if (file.documents > 1 && file.added) notes.push(t("library.rows", { count: file.documents, added: file.added }));
  const kind = file.state === "added" && file.problem_count ? "warning" : (BADGES[file.state] ?? "");
  return element(
    "li",
    {},
    element("span", {}, file.name),
    element("span", { className: `badge ${kind}` }, t(`library.state.${file.state}`)),
    ...notes.map((note) => element("p", { className: "hint" }, note)),
  );
}

async function watch(id, panel) {
  const [title, list] = panel.querySelectorAll("h2, ul");
  const rows = new Map();
  const job = await follow(id, panel.querySelector(".job"), ({ details: { files } }) => {
    // By name, as a zip gives way to its members.
    const names = new Set(files.map((file) => file.name));
    for (const [name, { row }] of rows) if (!names.has(name)) row.remove();
    let previous;
    for (const file of files) {
      const known = rows.get(file.name);
      if (known?.state !== file.state) {
        const row = fileRow(file);
        if (known) known.row.replaceWith(row);
        else if (previous) previous.after(row);
        else list.prepend(row);
        rows.set(file.name, { state: file.state, row });
      }
      previous = rows.get(file.name).row;
    }
    const done = files.filter((file) => !UNDER_WAY.includes(file.state)).length;
    title.textContent = t("library.files_done", { done, count: files.length });
  });
  await refresh();
  const { files } = job.details;
  const failed = files.filter((file) => file.state === "failed").length;
  const outcome = [t("library.added", { count: files.reduce((sum, file) => sum + file.added, 0) })];
  if (failed) outcome.push(t("library.files_failed", { count: failed }));
  title.textContent = job.state === "done" ? outcome.join(" · ") : t("library.import");
  if (job.state !== "done") list.before(element("p", { className: "hint" }, t("library.partly")));
  panel.querySelector(".close").hidden = false;
}

async function add(files) {
  const form = new FormData(byId("options"));
  for (const file of files) form.append("files", file);
  byId("drop").querySelector(".chosen").textContent = "";
  const panel = newPanel();
  let job;
  try {
    job = await upload("/api/documents", form, panel.querySelector(".job"));
  } finally {
    if (!job) panel.remove();
  }
  if (job) await watch(job.id, panel);
}

async function showFiles() {
  const fold = byId("files");
  if (!fold?.open) return;
  const { filter } = byId("listing").dataset;
  const fetched = await request(`/files?${new URLSearchParams({ filter })}`, { html: true });
  fold.lastElementChild.replaceChildren(...fetched.body.childNodes);
}

function touchedFile({ name, documents, chosen }) {
  const share = t(chosen === documents ? "library.all_of_file" : "library.part_of_file", { count: chosen, documents });
  return element("li", {}, element("span", {}, name), element("span", { className: "hint" }, share));
}

function touchedFiles({ files, file_count: count, without_file }) {
  const list = element("ul", { className: "plain files", tabIndex: 0 }, ...files.map(touchedFile));
  const parts = count ? [element("p", {}, t("library.from_files", { count })), list] : [];
  if (count > files.length) parts.push(element("p", {}, t("library.more_files", { count: count - files.length })));
  if (without_file) parts.push(element("p", {}, t("library.without_file", { count: without_file })));
  return element("div", { className: "stack tight" }, ...parts);
}

async function remove(which) {
  const extent = await request("/api/documents/remove/preview", { json: which });
  if (document.querySelector("dialog")) return; // after a double click
  const question = t(which.files ? "library.confirm_file" : "library.confirm", { count: extent.documents });
  if (!(await confirmed(question, t("library.confirm_detail"), t("library.remove"), touchedFiles(extent)))) return;
  const started = await request("/api/documents/remove", { json: which });
  const job = await follow(started.id, byId("removal"));
  await refresh();
  if (job.state === "done") notify(t("library.removed", { count: job.details.removed }), "good");
}

dropzone(byId("drop"), add, document.body);
for (const id of byId("import").dataset.open.split(" ").filter(Boolean)) watch(id, newPanel());

showFiles();
document.addEventListener("toggle", ({ target }) => target.id === "files" && !target.querySelector("ul") && showFiles(), true);
document.addEventListener("change", ({ target }) => {
  if (target.id === "select-page") {
    for (const box of document.querySelectorAll("[name=id]")) box.checked = target.checked;
  }
  byId("remove-selected").disabled = !selected().length;
});
document.addEventListener("click", ({ target }) => {
  const { filter, total } = byId("listing").dataset;
  if (target.id === "remove-selected") remove({ ids: selected() });
  if (target.id === "remove-passing") remove({ filter, total: Number(total) });
  if (target.dataset.file) remove({ files: [target.dataset.file], total: Number(target.dataset.total) });
});
