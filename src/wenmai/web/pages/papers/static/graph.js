// The citation graph: which arrows are drawn, and choosing a paper by pointer, keyboard or name.
import { element, t } from "/static/app.js";
import { arrows, measure } from "/static/papers/arrows.js";

const graph = document.querySelector(".graph");
const part = (selector) => graph.querySelector(selector);
const [timeline, panel, about, choice, find] = [".timeline", ".chosen-paper", ".about", "[name=arrows]", "[name=find]"].map(part);
const nodes = [...graph.querySelectorAll(".node")];
const byId = new Map(nodes.map((node) => [JSON.parse(node.dataset.id), node]));
const given = JSON.parse(graph.dataset.links);
const implied = new Set(given.implied.map((ends) => JSON.stringify(ends)));
const links = given.all.map((ends) => ({ from: byId.get(ends[0]), to: byId.get(ends[1]), implied: implied.has(JSON.stringify(ends)) }));
const centre = part(".node[aria-current]"); // on a paper's own page
let layout, chosen = null;

const titleOf = (node) => node.querySelector(".what").textContent;

function neighbours(node) {
  const cites = new Set(links.filter(({ from }) => from === node).map(({ to }) => to));
  const citedBy = new Set(links.filter(({ to }) => to === node).map(({ from }) => from));
  return { cites: nodes.filter((other) => cites.has(other)), citedBy: nodes.filter((other) => citedBy.has(other)) };
}

function draw(layer, shown) {
  // Small boxes leave no room to pass between them.
  const bounds = timeline.matches(".many") ? null : [part(".period > div").offsetLeft, timeline.clientWidth - 2];
  const drawn = arrows(shown, layout, bounds);
  part(layer).replaceChildren(...drawn);
  return drawn;
}

function redraw() {
  layout = measure(nodes);
  const wanted = { all: () => true, main: (link) => !link.implied, chosen: ({ from, to }) => from === centre || to === centre };
  draw(".resting", links.filter(wanted[choice.value]));
  part(".shortcuts").hidden = choice.value !== "main";
  light(chosen);
}

function light(node) {
  const own = links.filter(({ from, to }) => from === node || to === node);
  draw(".lit", own).forEach((arrow, at) => arrow.classList.add(own[at].from === node ? "cites" : "cited-by"));
  const { cites, citedBy } = neighbours(node);
  for (const other of nodes) {
    other.classList.toggle("picked", other === node);
    other.classList.toggle("cites", cites.includes(other));
    other.classList.toggle("cited-by", citedBy.includes(other));
  }
  timeline.classList.toggle("picking", Boolean(node));
}

function listing(className, heading, others) {
  const entry = (other) => {
    const year = element("span", { className: "muted" }, `${other.dataset.year}${other.matches(".estimated") ? "?" : ""} `);
    return element("li", {}, element("button", { type: "button", onclick: () => goTo(other) }, year, titleOf(other)));
  };
  if (!others.length) return [];
  return [element("h4", { className }, `${heading} · ${others.length}`), element("ul", { className: "plain" }, ...others.map(entry))];
}

function show(node) {
  light(node);
  [about.hidden, part(".help").hidden] = [!node, Boolean(node)];
  if (!node) return;
  const { cites, citedBy } = neighbours(node);
  const clear = element("button", { type: "button", className: "quiet small", ariaLabel: t("papers.graph.clear"), onclick: letGo }, "×");
  about.replaceChildren(
    element("div", { className: "row spread" }, element("h3", {}, element("a", { href: node.dataset.href }, titleOf(node))), chosen ? clear : ""),
    element("p", { className: "hint" }, node.dataset.byline),
    ...listing("cites", t("papers.graph.cites"), cites),
    ...listing("cited-by", t("papers.graph.cited_by"), citedBy),
  );
  panel.scrollTop = 0;
}

/** The graph is one stop for Tab, at the paper that was chosen last. */
function choose(node) {
  chosen = node;
  for (const other of nodes) {
    other.setAttribute("aria-pressed", other === node);
    if (node) other.tabIndex = other === node ? 0 : -1;
  }
  panel.classList.toggle("held", Boolean(node));
  show(node);
}

function goTo(node) {
  node.focus({ preventScroll: true });
  choose(node);
  node.scrollIntoView({ block: "nearest" });
}

function letGo() {
  if (panel.contains(document.activeElement)) chosen?.focus({ preventScroll: true });
  choose(null);
}

function beside(node, key) {
  const { x, line } = layout.boxes.get(node), at = nodes.indexOf(node);
  const nearest = (boxes) => boxes?.reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a)).element ?? node;
  const [ArrowUp, ArrowDown] = [nearest(layout.lines[line - 1]), nearest(layout.lines[line + 1])];
  return { ArrowUp, ArrowDown, ArrowLeft: nodes[at - 1] ?? node, ArrowRight: nodes[at + 1] ?? node, Home: nodes[0], End: nodes.at(-1) }[key];
}

for (const node of nodes) {
  const { cites, citedBy } = neighbours(node);
  const counts = t("papers.graph.counts", { cites: cites.length, cited_by: citedBy.length });
  node.setAttribute("aria-label", `${titleOf(node)}. ${node.dataset.byline}. ${counts}`);
  node.addEventListener("focus", () => node.matches(":focus-visible") && choose(node));
  node.addEventListener("click", () => choose(node === chosen ? null : node));
  node.addEventListener("dblclick", () => location.assign(node.dataset.href));
  node.addEventListener("pointerenter", ({ pointerType }) => chosen || pointerType !== "mouse" || show(node));
  node.addEventListener("pointerleave", () => chosen || show(null));
  node.addEventListener("keydown", (event) => {
    const next = beside(node, event.key);
    if (event.altKey || event.ctrlKey || event.metaKey || !(next || event.key === "Enter")) return;
    event.preventDefault();
    if (next) goTo(next);
    else location.assign(node.dataset.href);
  });
}
graph.addEventListener("keydown", ({ key }) => key === "Escape" && letGo());
timeline.addEventListener("click", ({ target }) => target.closest(".node") || choose(null));
choice.addEventListener("change", redraw);

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

find.addEventListener("input", () => {
  const words = folded(find.value).split(/\s+/).filter(Boolean);
  const found = nodes.filter((node) => {
    const text = folded(`${titleOf(node)} ${node.dataset.authors} ${node.dataset.year}`);
    return node.classList.toggle("found", words.length > 0 && words.every((word) => text.includes(word)));
  });
  timeline.classList.toggle("finding", words.length > 0);
  part("[role=status]").textContent = words.length ? t("papers.graph.found", { count: found.length }) : "";
  choose(null);
});
find.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !part(".found")) return;
  event.preventDefault();
  goTo(part(".found"));
});

(centre ?? nodes[0]).tabIndex = 0;
redraw();
new ResizeObserver(redraw).observe(timeline);
