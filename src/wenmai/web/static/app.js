// What the pages' scripts share.
import messages from "/messages.js";

const POLL_MILLISECONDS = 250;
const LOCK_FILE = /(^|\/)~\$[^/]*$/; // Word leaves one beside each open document
const HIDDEN = /(^|\/)(\.|~\$|(thumbs\.db|desktop\.ini|__macosx)(\/|$))/i;

/** A message in the reader's language, as `t` in a template. */
export function t(key, values = {}) {
  const form = messages[key].split("|").at(values.count === 1 ? 0 : -1);
  return form.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString("en"));
}

/** A new element. Children that are strings stay text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Show a message for a while. `kind` is "danger", "warning" or "good". */
export function notify(message, kind = "danger") {
  const notice = element("p", { className: `notice ${kind}` }, message);
  document.getElementById("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), 8000);
}

/** The JSON of an answer, or with `html` its elements. Throws the server's own words; uncaught, they are shown. */
export async function request(url, { json, html = false, ...options } = {}) {
  const headers = { Accept: "application/json" };
  if (json !== undefined) {
    headers["Content-Type"] = "application/json";
    options = { method: "POST", body: JSON.stringify(json), ...options };
  }
  const response = await fetch(url, { headers, ...options }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(t("error.offline"));
  });
  if (!response.ok) throw refusal(await response.json().catch(() => null));
  return html ? new DOMParser().parseFromString(await response.text(), "text/html") : response.json();
}

// An answer without our JSON is a proxy's, or was cut short.
const refusal = (answer) => new Error(answer?.detail ?? t("error.offline"));

/** Post a FormData, with progress in a `progress` macro's panel. Gives the answer's JSON, or null if cancelled. */
export function upload(url, form, panel) {
  const files = [...form.values()].filter((value) => value instanceof File);
  const { uploadBytes, uploadFiles, requestBytes } = document.body.dataset;
  return new Promise((resolve, reject) => {
    if (files.length > uploadFiles) throw new Error(t("error.too_many", { count: Number(uploadFiles) }));
    if (files.reduce((sum, file) => sum + file.size, 0) > uploadBytes) {
      throw new Error(t("error.too_large", { upload: uploadBytes / 2 ** 20, other: requestBytes / 2 ** 20 }));
    }
    const sending = new XMLHttpRequest();
    sending.open("POST", url);
    sending.responseType = "json";
    sending.setRequestHeader("Accept", "application/json");
    show(panel, t("job.uploading"), 0, () => sending.abort());
    sending.upload.onprogress = (event) => (panel.querySelector("progress").value = event.loaded / event.total);
    sending.onloadend = () => (panel.hidden = true);
    sending.onabort = () => resolve(null);
    sending.onerror = () => reject(new Error(t("error.offline")));
    sending.onload = () => {
      sending.onloadend = null;
      panel.hidden = true;
      if (sending.status < 400) resolve(sending.response);
      else reject(refusal(sending.response));
    };
    sending.send(form);
  });
}

/** Follow a job in a `progress` macro's panel, and give its last status. A failure stays in the panel. */
export async function follow(id, panel, onStatus = () => {}) {
  const address = `/api/jobs/${id}`;
  for (;;) {
    const job = await request(address);
    await onStatus(job);
    if (job.state !== "waiting" && job.state !== "running") {
      show(panel, job.error ?? t(`job.${job.state}`), job.progress, null, job.state === "failed");
      panel.hidden = job.state === "done";
      return job;
    }
    show(panel, job.stage ?? t(`job.${job.state}`), job.progress, () => request(address, { method: "DELETE" }));
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

function show(panel, words, progress, cancel, failed = false) {
  const [stage, bar, button] = panel.children;
  if (stage.textContent !== words) stage.textContent = words;
  stage.classList.toggle("failed", failed);
  bar.value = progress;
  bar.hidden = button.hidden = !cancel;
  button.onclick = cancel;
  panel.hidden = false;
}

/** Bring a `dropzone` macro to life. `onFiles` gets Files whose names hold their folders. Drops land on `target`. */
export function dropzone(zone, onFiles, target = zone) {
  const offer = (found) => {
    const locks = found.filter(([path]) => LOCK_FILE.test(path)).length;
    const files = found
      .filter(([path]) => !LOCK_FILE.test(path))
      .filter(([path]) => !path.includes("/") || !HIDDEN.test(path.slice(path.indexOf("/"))))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, file]) => new File([file], path))
      .slice(0, zone.querySelector("[multiple]") ? undefined : 1);
    if (locks) notify(t("drop.locks", { count: locks }), files.length ? "good" : "warning");
    else if (!files.length) notify(t("drop.nothing"), "warning");
    if (!files.length) return;
    zone.querySelector(".chosen").textContent = t("drop.chosen", { name: files[0].name, count: files.length });
    return onFiles(files);
  };
  zone.addEventListener("change", ({ target: input }) => {
    const found = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    input.value = "";
    offer(found);
  });
  target.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  target.addEventListener("dragleave", () => zone.classList.remove("over"));
  target.addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("over");
    const found = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? walk(entry) : [[item.getAsFile().name, item.getAsFile()]];
    });
    await offer((await Promise.all(found)).flat());
  });
}

async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const children = [];
  // A reader gives a hundred entries at a time.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) children.push(...batch);
  return (await Promise.all(children.map(walk))).flat();
}

/** Ask before something costly, or final unless `action` is `{ words, className }`. `affected` say what it touches. */
export function confirmed(question, detail, action, ...affected) {
  const buttons = element(
    "div",
    { className: "row end" },
    element("button", { value: "", autofocus: true }, t("action.cancel")),
    element("button", { value: "yes", className: action.className ?? "danger" }, action.words ?? action),
  );
  const form = element("form", { method: "dialog", className: "stack" });
  form.append(element("h2", {}, question), ...affected, element("p", { className: "muted" }, detail), buttons);
  const dialog = document.body.appendChild(element("dialog", { ariaLabel: question }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason.name === "AbortError") event.preventDefault();
  // Ours are plain Errors. The browser's own kinds are not in the page's language.
  else notify(event.reason.name === "Error" ? event.reason.message : t("error.browser"));
});

/** For a page that holds what a new load would lose. `onChange` gets the old <main> once the new one is shown. */
export function changeLanguageInPlace(onChange) {
  document.addEventListener("click", async (event) => {
    const link = event.target.closest(".language");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const fresh = await request(link.href, { html: true });
    Object.assign(messages, (await import(`/messages.js?lang=${link.lang}`)).default);
    const old = document.getElementById("main");
    document.documentElement.lang = fresh.documentElement.lang;
    document.title = fresh.title;
    document.body.replaceChildren(...fresh.body.childNodes);
    history.replaceState(null, "", link.href);
    onChange(old);
    document.querySelector(".language").focus();
  });
}

// A script may have changed the address since the server wrote this link.
document.querySelector(".language").addEventListener("click", ({ currentTarget: link }) => {
  const address = new URL(location);
  address.searchParams.set("lang", link.lang);
  link.href = address;
});

// By the history, the page comes back as it was left: scrolled, and in Chromium with what was typed.
document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length < 2 || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.back();
});

// A part of the page that is slow to work out arrives after the rest.
for (const part of document.querySelectorAll("[data-load]")) {
  request(part.dataset.load, { html: true }).then(
    (fetched) => part.replaceChildren(...fetched.body.childNodes),
    (error) => part.replaceChildren(element("p", { className: "hint" }, error.message)),
  );
}
