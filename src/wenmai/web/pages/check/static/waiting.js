import { follow } from "/static/app.js";

const job = await follow(document.querySelector("[data-job]").dataset.job, document.getElementById("checking"));
if (job.state === "done") location.replace(`/check/${job.details.check}`);
else document.getElementById("goes-on").hidden = true;
