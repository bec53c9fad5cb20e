import { confirmed, request, t } from "/static/app.js";

document.addEventListener("click", async ({ target }) => {
  const address = target.dataset.forget;
  if (!address || !(await confirmed(t("check.confirm_forget"), t("check.about_forget"), t("check.forget")))) return;
  await request(address, { method: "DELETE", html: true });
  location.assign("/check");
});

// Above the class table. A document's own page has review.js for this.
document.querySelector(".summary")?.addEventListener("click", async ({ target, detail: clicks }) => {
  if (!target.dataset.settle || clicks > 1) return;
  await request(target.parentElement.dataset.address, { json: JSON.parse(target.dataset.settle) });
  location.reload();
});

document.getElementById("rename")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await request(event.target.dataset.address, { method: "PATCH", json: Object.fromEntries(new FormData(event.target)) });
  location.assign(location.pathname);
});

// Going back must not show figures from before a decision. A form that holds chosen files is left as it is.
addEventListener("pageshow", ({ persisted }) => persisted && !document.getElementById("start") && location.reload());
