// Nothing is downloaded until the user has been told what, and has agreed.
import { confirmed, element, request, t } from "/static/app.js";

const MEGABYTES_A_MINUTE = 150; // at 20 Mbit/s

/** The words on the download that using meaning would start, or null if there is none. */
export async function downloadWords(address = "/api/model") {
  const { name, downloaded, megabytes } = await request(address);
  if (downloaded) return null;
  if (!megabytes) return t("model.download_unknown", { name });
  return t("model.download", { name, megabytes, minutes: Math.ceil(megabytes / MEGABYTES_A_MINUTE) });
}

/** Whether a job may use meaning. Why the model cannot be run stays in `problem`, as it may hold a command. */
export async function modelAllowed(problem, address) {
  problem.hidden = true;
  let words;
  try {
    words = await downloadWords(address);
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: error.message }).scrollIntoView({ block: "nearest" });
    return false;
  }
  return !words || confirmed(t("model.question"), t("model.private"), agreeing(t("model.agree")), element("p", {}, words));
}

export const agreeing = (words) => ({ words, className: "primary" });
