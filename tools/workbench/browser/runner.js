// Has Python work out the curve and then its checks, for whatever the reader last asked.
import * as python from "../../in_page/browser/python.js";
import { curveCsv, download, plotSvg } from "./downloads.js";
import { part } from "./parts.js";
import { showChecks, showCurve, showNoChecks, showSlider } from "./results.js";

// A check cannot be interrupted without restarting Python, so it waits for the slider to rest.
const SLIDER_REST_MS = 700;
// About what a restart costs, and so how long a check that is no longer wanted may go on.
const STALE_CHECK_MS = 3000;

let wanted; // {request, df, hasDecimalCommas}
let shown; // the same, with its `result`
let controller; // while Python is at work
let checking; // the same, while that work is a check
let setSlider;

function showStage({ text, fraction }) {
  part("stage").textContent = text;
  part("progress").hidden = fraction === undefined;
  part("progress").value = fraction ?? 0;
}

const ask = (name, { request, df }) =>
  python.call(`splinelib.workbench.page.${name}`, [request, df], {
    onStage: showStage,
    signal: controller.signal,
  });

function showResult(job, result) {
  const isNew = shown?.request !== job.request;
  shown = { ...job, result };
  showCurve(result, job.df);
  showNoChecks("Checking…");
  if (!isNew) return;
  setSlider = showSlider(result, (df) => start({ ...shown, df }));
  part("run").scrollIntoView({ block: "start" });
}

async function run(job) {
  const result = await ask("curve", job);
  if (job.request !== wanted?.request) return;
  if (result.error && !shown) throw new Error(result.error);
  if (result.error) {
    if (job !== wanted) return;
    // The last curve stays, and so its checks are still owed.
    part("df-note").textContent = `These data do not allow df = ${job.df}. ${result.error}`;
    setSlider(shown.df);
  } else {
    showResult(job, result);
  }
  if (job.df !== null) await new Promise((resolve) => setTimeout(resolve, SLIDER_REST_MS));
  if (job !== wanted) return;
  checking = controller;
  const checked = await ask("checks", shown).finally(() => (checking = undefined));
  if (job !== wanted) return;
  if (checked.error) showNoChecks(checked.error);
  else showChecks(checked);
}

async function start(job) {
  wanted = job;
  part("error").textContent = "";
  const stale = checking;
  if (stale) setTimeout(() => stale === checking && stale.abort(), STALE_CHECK_MS);
  if (controller) return;
  part("stop").hidden = false;
  let stopped = false;
  for (let current; wanted && wanted !== current; ) {
    current = wanted;
    controller = new AbortController();
    try {
      await run(current);
    } catch (error) {
      stopped = controller.signal.reason === "Stop";
      if (!stopped && current !== wanted) continue;
      if (!stopped) part("error").textContent = error.message;
      if (shown) setSlider(shown.df);
      showNoChecks("The checks did not finish. Press Fit to start again.");
      break;
    }
  }
  controller = undefined;
  if (document.activeElement === part("stop")) part("fit").focus({ preventScroll: true });
  part("stop").hidden = true;
  showStage({ text: stopped ? "Stopped." : "" });
}

// A curve must never stand beside settings that did not make it.
export function forget() {
  wanted = shown = undefined;
  part("results").hidden = true;
  part("error").textContent = "";
}

export function fit(request, hasDecimalCommas) {
  forget();
  start({ request, df: null, hasDecimalCommas });
}

async function copyCode() {
  try {
    await navigator.clipboard.writeText(shown.result.code);
    part("copied").textContent = "Copied.";
  } catch {
    part("python").open = true;
    getSelection().selectAllChildren(part("code"));
    part("copied").textContent =
      "The browser would not copy it. It is selected below: copy it from there.";
  }
}

part("stop").addEventListener("click", () => controller?.abort("Stop"));
part("copy").addEventListener("click", copyCode);
part("svg").addEventListener("click", () =>
  download("curve.svg", "image/svg+xml", plotSvg(shown.result.figures[0])),
);
part("csv").addEventListener("click", () => {
  download(
    "curve.csv",
    "text/csv",
    curveCsv(shown.result, shown.request.names, shown.hasDecimalCommas),
  );
});
