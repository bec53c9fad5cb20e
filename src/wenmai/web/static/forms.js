// What every form does by itself.
import { element, t } from "/static/app.js";

/** "Encoding: big5", for a control that is not as the page came with it. */
function inForce(control) {
  const label = control.labels[0];
  const name = (label.querySelector("span") ?? label).textContent.trim();
  if (control.type === "checkbox") {
    if (control.checked === control.defaultChecked) return null;
    return control.checked ? name : t("option.value", { name, value: t("option.off") });
  }
  if (control.options) {
    const usual = [...control.options].find((option) => option.defaultSelected) ?? control.options[0];
    return usual.selected ? null : t("option.value", { name, value: control.selectedOptions[0].text });
  }
  return control.value === control.defaultValue ? null : t("option.value", { name, value: control.value });
}

/** A <details data-options> names its changed options in its summary, so that none is in force unseen. */
function showOptions() {
  for (const fold of document.querySelectorAll("details[data-options]")) {
    const controls = [...fold.querySelectorAll("label :is(select, input:not([type=file]))")];
    const files = [...fold.querySelectorAll(".chosen")].map((chosen) => chosen.textContent);
    const changed = fold.open ? [] : [...controls.map(inForce), ...files].filter(Boolean);
    const summary = fold.querySelector("summary");
    summary.querySelector(".in-force")?.remove();
    const badges = changed.map((words) => element("span", { className: "badge warning" }, words));
    if (badges.length) summary.append(element("span", { className: "in-force" }, ...badges));
  }
}

// A change of language in place brings new elements, with the old values.
new MutationObserver(showOptions).observe(document.body, { childList: true });
// A browser may put the old values back after a reload, and does so just before "pageshow".
addEventListener("pageshow", () => setTimeout(showOptions));
for (const type of ["toggle", "change"]) document.addEventListener(type, showOptions, true);

function whyInvalid({ validity, min, max, step }) {
  if (validity.valueMissing) return t("invalid.missing");
  if (validity.rangeUnderflow) return t("invalid.low", { min });
  if (validity.rangeOverflow) return t("invalid.high", { max });
  return t(validity.stepMismatch && Number(step || 1) === 1 ? "invalid.whole" : "invalid.other");
}

// The browser would object in its own language. Our words count as a fault too, so they go at the next move.
const objected = new Set();
function object({ target }) {
  if (target.validity.customError) return;
  target.setCustomValidity(whyInvalid(target));
  objected.add(target);
}
function relent() {
  for (const control of objected) control.setCustomValidity("");
  objected.clear();
}
document.addEventListener("invalid", object, true);
for (const type of ["input", "click", "keydown"]) document.addEventListener(type, relent, true);
