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

  // A comparison that reads as an earlier one is in the page once.
  document.addEventListener("toggle", ({ target }) => {
    const link = target.open && target.querySelector(":scope > .as-above");
    const first = link && document.getElementById(link.hash.slice(1));
    if (first) link.replaceWith(...first.cloneNode(true).children);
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
