import { confirmed, element, follow, request, t } from "/static/app.js";
import { agreeing, downloadWords } from "/static/model.js";

const byId = (id) => document.getElementById(id);
let followed;

/** Show the section as a fresh copy of the page has it, unless its job is being followed. */
export function showMeaning(fresh) {
  if (followed) return;
  byId("meaning").replaceWith(fresh.getElementById("meaning"));
  watch();
}

async function reload() {
  showMeaning(await request(location.href, { html: true }));
}

async function watch() {
  followed = byId("meaning").dataset.job;
  if (!followed) return;
  try {
    await follow(followed, byId("embedding"), ({ notice }) => {
      const line = byId("meaning-notice");
      if (line.textContent !== (notice ?? "")) Object.assign(line, { textContent: notice, hidden: !notice });
    });
  } finally {
    followed = null;
  }
  await reload();
}

function duration(seconds) {
  if (seconds < 60) return t("library.meaning.moments");
  if (seconds < 90 * 60) return t("library.meaning.minutes", { count: Math.round(seconds / 60) });
  return t("library.meaning.hours", { count: Math.round(seconds / 360) / 10 });
}

async function agreed(on, action) {
  if (!on) return confirmed(t("library.meaning.confirm_off"), t("library.meaning.off_detail"), action);
  const [download, { seconds }] = await Promise.all([downloadWords(), request("/api/library/meaning")]);
  const lines = [download ?? t("model.here"), t("library.meaning.time", { time: duration(seconds) })];
  const button = agreeing(download ? t("model.agree") : action);
  const parts = lines.map((line) => element("p", {}, line));
  return confirmed(t("library.meaning.confirm_on"), t("model.private"), button, ...parts);
}

document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset.meaning || button.ariaBusy) return;
  const on = button.dataset.meaning === "on";
  button.ariaBusy = true;
  try {
    if (!(await agreed(on, button.textContent))) return;
    await request("/api/library/meaning", { json: { meaning: on } });
    await reload();
  } catch (error) {
    byId("meaning").querySelector("[role=alert]")?.remove();
    byId("meaning").append(element("p", { className: "notice danger", role: "alert" }, error.message));
  } finally {
    button.ariaBusy = null;
  }
});

watch();
