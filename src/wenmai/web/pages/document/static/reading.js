// The server marks the text, so nothing here counts characters.
import { confirmed, element, follow, notify, request, t } from "/static/app.js";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const [controls, finder, query, original] = ["controls", "finder", "query", "original"].map(byId);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const settings = () => Object.fromEntries(new FormData(controls));
let lit = null; // the chip of the chosen keyword, or of the query
let place = 0; // which of its occurrences, counted through the whole document; a half is between two
let shownSettings = settings();
let updated; // once the summary is the one that the controls ask for
let loading;
let drawing;

/** Change the address, and fetch the summary and the text that go with it. */
async function load(parameters, signal) {
  const [address, asked] = [new URL(location), settings()];
  const isChanged = JSON.stringify(asked) !== JSON.stringify(shownSettings);
  for (const [name, value] of Object.entries({ ...(isChanged && asked), ...parameters })) address.searchParams.set(name, value);
  address.hash = "";
  const fresh = await request(address, { html: true, signal });
  signal.throwIfAborted();
  for (const id of ["summary", "text"]) byId(id).replaceWith(fresh.getElementById(id));
  if (byId("download")) {
    byId("download").href = fresh.getElementById("download").getAttribute("href");
    controls.querySelector("output").value = fresh.querySelector("output").value;
  }
  shownSettings = asked;
  history.replaceState(null, "", address);
  light();
}

/** One load at a time. Gives whether it worked; if not, the controls go back to what is shown. */
function update(parameters = {}, pause = 0) {
  loading?.abort();
  const mine = (loading = new AbortController());
  byId("summary").ariaBusy = "true";
  updated = new Promise((resolve) => setTimeout(resolve, pause))
    .then(() => load(parameters, mine.signal))
    .then(() => true, (error) => {
      if (loading !== mine) return updated;
      for (const [name, value] of Object.entries(shownSettings)) controls.elements[name].value = value;
      label(byId("summary").children.length);
      byId("summary").ariaBusy = null;
      notify(error.message);
      return false;
    });
  return updated;
}

function label(count) {
  if (count) controls.querySelector("output").value = t("document.sentences", { count });
}

const counts = () => lit.dataset.parts.split(" ").map(Number);
const beforeThisPart = () => sum(counts().slice(0, byId("text").dataset.part - 1));

function light() {
  for (const piece of all(".lit")) piece.classList.remove("lit", "current");
  for (const chip of all(".chip[data-keyword]")) chip.ariaPressed = String(chip === lit);
  finder.hidden = !lit;
  if (!lit) return;
  const { keyword } = lit.dataset;
  for (const piece of all(`[data-in~="${keyword}"]`)) piece.classList.add("lit");
  const current = lit === query ? all(`[data-match="${place}"]`) : [all(`[data-begins~="${keyword}"]`)[place - beforeThisPart()]];
  for (const piece of current) piece?.classList.add("current");
  const values = { name: lit.firstElementChild.textContent, place: place + 1, count: sum(counts()) };
  finder.firstElementChild.textContent = t(Number.isInteger(place) ? "document.occurrence" : "document.elsewhere", values);
}

function bringIntoView(piece) {
  if (!piece) return;
  const { top, bottom } = piece.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight * 0.8) scrollBy(0, top - innerHeight * 0.35);
}

const isBeside = () => getComputedStyle(original.parentElement).display !== "contents";
const markOnPage = () => original.querySelector(".current") ?? original.querySelector(".passage");
const placeInText = () => document.querySelector("#text .current") ?? document.querySelector(".sought") ?? byId("found");
let looksAtOriginal = false; // on a narrow screen, which has room for only one of the two

/** Show a page of the original: `{ page }`, `{ match }`, or by default where the link led. */
async function draw(which = {}) {
  if (!original?.open) return;
  drawing?.abort();
  if (!original.querySelector(`[data-match="${which.match}"]`)) {
    const [sheet, { signal }] = [original.lastElementChild, (drawing = new AbortController())];
    const hadFocus = sheet.contains(document.activeElement) && [...sheet.querySelectorAll("button")].indexOf(document.activeElement);
    try {
      const fresh = await request(`${original.dataset.address}&${new URLSearchParams(which)}`, { html: true, signal });
      sheet.replaceChildren(...fresh.body.childNodes);
    } catch (error) {
      if (!signal.aborted) sheet.replaceChildren(element("p", { className: "hint" }, error.message));
      return;
    }
    if (hadFocus !== false) sheet.querySelectorAll("button")[hadFocus]?.focus({ preventScroll: true });
    light();
  }
  const [mark, aside] = [markOnPage(), original.parentElement];
  if (which.page || !mark) return;
  if (!isBeside()) return looksAtOriginal && bringIntoView(mark);
  const { top, bottom } = mark.getBoundingClientRect();
  if (top < Math.max(0, aside.getBoundingClientRect().top) || bottom > innerHeight * 0.85) aside.scrollTop += bottom - innerHeight * 0.75;
}

const drawCurrent = () => draw(query && lit === query && Number.isInteger(place) ? { match: place } : {});

async function goTo(wanted) {
  const inParts = counts();
  const next = (wanted + sum(inParts)) % sum(inParts);
  let [part, within] = [0, next];
  while (within >= inParts[part]) within -= inParts[part++];
  const isShown = part + 1 === Number(byId("text").dataset.part) && !byId("summary").ariaBusy;
  place = next;
  if (!isShown && !(await update({ part: part + 1 }))) return;
  light();
  if (!lit) return;
  if (!looksAtOriginal || lit !== query) bringIntoView(document.querySelector("#text .current"));
  if (lit === query) await drawCurrent();
}

const step = (by) => goTo(by > 0 ? Math.floor(place) + 1 : Math.ceil(place) - 1);

function choose(chip) {
  lit = chip === lit ? null : chip;
  return lit ? goTo(beforeThisPart()) : light();
}

function flip() {
  looksAtOriginal = !looksAtOriginal;
  original.open ||= looksAtOriginal;
  byId("flip").textContent = t(looksAtOriginal ? "document.to_text" : "document.to_original");
  bringIntoView(looksAtOriginal ? (markOnPage() ?? original) : placeInText());
}

async function copy(text, done) {
  await navigator.clipboard.writeText(text);
  notify(t(done), "good");
}

/** What is taken away is what the controls say, so wait for it. A failure has been shown already. */
const isSummaryReady = async () => !byId("summary").ariaBusy || updated;

async function remove(id) {
  if (document.querySelector("dialog")) return; // after a double click
  const question = t("library.confirm", { count: 1 });
  if (!(await confirmed(question, t("library.confirm_detail"), t("library.remove"), element("p", {}, id)))) return;
  const started = await request("/api/documents/remove", { json: { ids: [id] } });
  if ((await follow(started.id, byId("removal"))).state === "done") location.replace("/");
}

document.addEventListener("click", async (event) => {
  const { target } = event;
  const { keyword, step: by, page } = target.closest("[data-keyword], [data-step], [data-page]")?.dataset ?? {};
  if (keyword) await choose(keyword === "query" ? query : byId("keywords").children[keyword]);
  if (by) await (by === "0" ? choose(null) : step(Number(by)));
  if (page) await draw({ page });
  if (target.id === "flip") flip();
  if (target.id === "remove") await remove(target.dataset.id);
  if (target.id === "copy" && (await isSummaryReady())) await copy(byId("summary").dataset.text, "document.copied");
  if (target.id === "copy-keywords") {
    await copy(all("#keywords span").map((word) => word.textContent.replace(/\s+/g, " ")).join("\n"), "document.keywords_copied");
  }
  if (target.id === "download" && byId("summary").ariaBusy) {
    event.preventDefault();
    if (await isSummaryReady()) target.click();
  }
});
document.addEventListener("keydown", async ({ key, target, ctrlKey, metaKey, altKey }) => {
  if (!lit || ctrlKey || metaKey || altKey || target.closest("select, dialog")) return;
  const by = { n: 1, p: -1 }[key.toLowerCase()];
  if (key === "Escape") choose(null);
  else if (by) await step(by);
});

controls.addEventListener("input", ({ target }) => target.name === "n" && label(target.valueAsNumber));
controls.addEventListener("change", () => update({}, 120)); // an arrow key may be held down

if (!navigator.clipboard) for (const button of all("#copy, #copy-keywords")) button.remove(); // it needs loopback or HTTPS

const isLanding = "landing" in byId("text").dataset;
if (query) {
  lit = query;
  place = isLanding ? Number(query.dataset.start) : beforeThisPart() - 0.5;
  light();
}
if (isLanding && !location.hash) bringIntoView(placeInText());
// One that is open from the start reports that too, but perhaps before this script runs.
let wasOpen = original?.open;
original?.addEventListener("toggle", () => original.open !== wasOpen && (wasOpen = original.open) && drawCurrent());
drawCurrent();
