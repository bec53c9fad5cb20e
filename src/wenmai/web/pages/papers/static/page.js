import { request } from "/static/app.js";

// Only what was changed is sent, so the rest still follows the file.
document.querySelector("#correction form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { dataset, elements } = event.target;
  const json = { id: dataset.id, undo: event.submitter?.name === "undo" };
  for (const [name, read] of Object.entries({ title: String, authors: Array.of, year: Number })) {
    const { value, defaultValue } = elements[name];
    if (!json.undo && value !== defaultValue) json[name] = read(value);
  }
  await request("/api/paper/correction", { json });
  location.reload();
});

// A count of comments leads to all of them.
if (location.hash === "#all-comments") document.querySelector("#comments details")?.setAttribute("open", "");

if (document.querySelector(".graph")) import("/static/papers/graph.js");
