import { confirmed, dropzone, element, follow, notify, request, t } from "/static/app.js";
import { watchFolders } from "/static/library/following.js";
import { showImports, startImport } from "/static/library/imports.js";
import { showMeaning } from "/static/library/meaning.js";

const byId = (id) => document.getElementById(id);
const selected = () => [...document.querySelectorAll("[name=id]:checked")].map((box) => box.value);

async function refresh() {
  const fresh = await request(location.href, { html: true });
  for (const id of ["held", "listing"]) byId(id).replaceWith(fresh.getElementById(id));
  showMeaning(fresh);
  byId("tools").hidden = byId("listing").dataset.held === "0";
  byId("remove-selected").disabled = true;
  await showFiles();
}

async function add(files) {
  const form = new FormData(byId("options"));
  for (const file of files) form.append("files", file);
  byId("drop").querySelector(".chosen").textContent = "";
  await startImport(form, refresh);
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
showImports(refresh);
watchFolders(refresh);

showFiles();
// A box may have been ticked before this script arrived.
byId("remove-selected").disabled = !selected().length;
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
