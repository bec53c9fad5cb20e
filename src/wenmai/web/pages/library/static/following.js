// The folders that the server follows.
import { request, t } from "/static/app.js";

const POLL_MILLISECONDS = 1000;
const section = () => document.getElementById("following");

/** `refresh` shows the library as it now is. It waits while the user has rows ticked or a question open. */
export async function watchFolders(refresh) {
  let listed = section()?.dataset.changes;
  let shown;
  while (section()) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    if (document.hidden) continue;
    try {
      const fresh = (await request("/following", { html: true })).getElementById("following");
      if (!fresh) return section().remove();
      if (fresh.outerHTML !== shown) {
        shown = fresh.outerHTML;
        for (const { id } of section().querySelectorAll("details[open]")) fresh.querySelector(`#${id}`)?.setAttribute("open", "");
        section().replaceWith(fresh);
      }
      if (fresh.dataset.changes !== listed && !document.querySelector("dialog, [name=id]:checked")) {
        await refresh();
        listed = fresh.dataset.changes;
      }
    } catch {
      shown = listed = null;
      Object.assign(section().querySelector(".badge"), { className: "badge warning", textContent: t("library.follow.offline") });
    }
  }
}
