import { changeLanguageInPlace } from "/static/app.js";
import { carryOver, listFiles, send } from "/static/check/choosing.js";

listFiles();
changeLanguageInPlace(carryOver);

document.addEventListener("submit", (event) => {
  if (event.target.id !== "start") return;
  event.preventDefault();
  const form = new FormData(event.target);
  for (const box of document.querySelectorAll("[data-exclusion]:not(:checked)")) form.append("include", box.dataset.exclusion);
  for (const box of document.querySelectorAll("#each-other")) form.append("only_against", !box.checked);
  return send(event.target.dataset.address, form);
});
