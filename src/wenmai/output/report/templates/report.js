// Sorting, filtering and printing. Listeners are on the document, so a host page may replace any part.
(() => {
  "use strict";
  const collator = new Intl.Collator(document.documentElement.lang || undefined, { numeric: true });

  function sort(heading) {
    const table = heading.closest("table");
    const numeric = heading.classList.contains("number");
    const order = heading.getAttribute("aria-sort");
    const descending = order ? order === "ascending" : numeric;
    for (const cell of heading.parentElement.cells) cell.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const key = (row) => {
      const cell = row.cells[heading.cellIndex];
      return numeric ? cell.dataset.value : cell.textContent.trim();
    };
    const rows = [...table.tBodies[0].rows].sort((first, second) => {
      const [a, b] = [key(first), key(second)];
      if (a === "" || b === "") return (a === "") - (b === ""); // no figure is not a low figure
      return (numeric ? a - b : collator.compare(a, b)) * (descending ? -1 : 1);
    });
    table.tBodies[0].append(...rows);
  }

  function filter(box) {
    const section = box.closest("section");
    const wanted = box.value.trim().toLowerCase();
    const rows = [...section.querySelectorAll("tbody tr")];
    for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
    section.querySelector("[data-no-rows]").hidden = rows.some((row) => !row.hidden);
  }

  function print(button) {
    button.closest(".report").dataset.printing = button.dataset.print;
    button.closest(".document")?.classList.add("chosen");
    window.print();
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".report [data-sort]")) sort(target.closest("th"));
    if (target.matches(".report [data-print]")) print(target);
  });
  document.addEventListener("input", ({ target }) => {
    if (target.matches(".report [data-filter]")) filter(target);
  });

  async function unpack(holder) {
    const bytes = Uint8Array.from(atob(holder.dataset.packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    holder.innerHTML = await new Response(stream).text(); // the report's own markup, already escaped
  }

  // A comparison that reads as an earlier one is in the page once, and very many long ones are packed.
  document.addEventListener("toggle", async ({ target }) => {
    const link = target.open && target.querySelector(":scope > .as-above");
    if (!link) return;
    const text = () => document.getElementById(link.dataset.text);
    if (!text()) await Promise.all([...link.closest(".document").querySelectorAll("[data-packed]:empty")].map(unpack));
    link.replaceWith(...text().cloneNode(true).children);
  }, true);

  let unfolded = [];
  window.addEventListener("beforeprint", () => {
    unfolded = [...document.querySelectorAll(".report details.rest:not([open])")];
    for (const fold of unfolded) fold.open = true;
  });
  window.addEventListener("afterprint", () => {
    for (const fold of unfolded) fold.open = false;
    document.querySelector(".report .chosen")?.classList.remove("chosen");
    document.querySelector(".report[data-printing]")?.removeAttribute("data-printing");
  });
})();
