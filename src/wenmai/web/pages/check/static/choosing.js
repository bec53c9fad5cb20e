// The files that a form has been given, listed under their boxes.
import { dropzone, element, follow, notify, t, upload } from "/static/app.js";
import { modelAllowed } from "/static/model.js";

const byId = (id) => document.getElementById(id);
const chosen = {};
const originals = new WeakMap(); // for a file, the earlier one that has its name and bytes

/** Bring each `files` macro to life, with what was chosen so far. Each choice adds to the last. */
export function listFiles() {
  for (const group of document.querySelectorAll("[data-files]")) {
    const side = group.dataset.files;
    const [zone, list, clear] = group.children;
    const keep = (files) => {
      chosen[side] = files;
      clear.hidden = !files.length;
      zone.querySelector(".chosen").textContent = files.length ? t("drop.chosen", { name: files[0].name, count: files.length }) : "";
      const seen = new Set();
      list.replaceChildren(
        ...files.map((file, place) => {
          const original = originals.get(file) ?? file;
          const made = row(file, seen.has(original), () => remove(place));
          seen.add(original);
          return made;
        }),
      );
    };
    const remove = (place) => {
      keep(chosen[side].toSpliced(place, 1));
      const near = list.children[place] ?? list.lastElementChild;
      (near ?? zone).querySelector("button, input").focus();
    };
    keep(chosen[side] ?? []);
    dropzone(zone, async (files) => {
      if (!zone.querySelector("[multiple]")) return keep(files);
      const byName = Map.groupBy([...chosen[side], ...files], (file) => file.name);
      for (const file of files) await findOriginal(file, byName.get(file.name));
      // Two students may hand in the very same file, but a source that is given twice adds nothing.
      keep([...chosen[side], ...files.filter((file) => side === "submissions" || !originals.has(file))]);
      [...list.querySelectorAll(".hint")].at(-1)?.scrollIntoView({ block: "nearest" });
    });
    clear.onclick = () => {
      keep([]);
      zone.querySelector("input").focus();
    };
  }
}

function row(file, isTwin, onclick) {
  const ariaLabel = t("check.remove_file", { name: file.name });
  const button = element("button", { type: "button", className: "small quiet", ariaLabel, onclick }, t("check.remove"));
  const warning = isTwin ? [element("p", { className: "hint" }, t("check.twin"))] : [];
  return element("li", {}, element("bdi", {}, file.name), button, ...warning);
}

async function findOriginal(file, namesakes) {
  for (const other of namesakes.slice(0, namesakes.indexOf(file)).filter(({ size }) => size === file.size)) {
    const [ours, theirs] = await Promise.all([file, other].map(async (one) => new Uint8Array(await one.arrayBuffer())));
    if (ours.every((byte, place) => byte === theirs[place])) return originals.set(file, originals.get(other) ?? other);
  }
}

/** Post `form` with the chosen files, follow the check that it starts, and open the report. */
export async function send(url, form) {
  if (!chosen.submissions.length) {
    byId("submissions").querySelector("input").focus();
    return notify(t("check.needs_submissions"), "warning");
  }
  for (const [side, files] of Object.entries(chosen)) for (const file of files) form.append(side, file);
  byId("go").disabled = true;
  try {
    const model = form.has("meaning") ? "/api/model" : byId("start").dataset.model;
    byId("model-problem").hidden = true;
    if (model && !(await modelAllowed(byId("model-problem"), model))) return;
    const sending = upload(url, form, byId("checking"));
    byId("checking").scrollIntoView({ block: "nearest" });
    const job = await sending;
    if (job && (await follow(job.id, byId("checking"))).state === "done") location.assign(`/check/${job.details.check}`);
  } finally {
    byId("go").disabled = false;
  }
}

/** After a change of language: the files, the other choices, and a check that is under way. */
export function carryOver(old) {
  const controls = (main) => main.querySelectorAll("#start :is(input:not([type=file]), details)");
  const before = controls(old);
  controls(document).forEach((control, place) => {
    const property = control.type === "checkbox" ? "checked" : control.type ? "value" : "open";
    control[property] = before[place][property];
  });
  const panel = old.querySelector("#checking");
  panel.lastElementChild.textContent = t("action.cancel");
  byId("checking").replaceWith(panel);
  byId("go").disabled = old.querySelector("#go").disabled;
  listFiles();
}

// A file that misses its box would otherwise replace the page, and the choices with it.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
