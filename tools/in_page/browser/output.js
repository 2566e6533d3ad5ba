// What a run shows below the editor. Whatever Python says enters the page as text.
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { loadScript } from "./files.js";

const REVEALED_PIXELS = 120;
const LONG_SECONDS = 5;
const LONG_RUN = "The page's Python is slow at long loops. If yours never ends, press Stop: your code is kept.";

export function makeOutput(name) {
  const label = html("span");
  const bar = html("progress", { "aria-hidden": "true" });
  const stage = html("div", { class: "exercise-stage", role: "status" });
  const log = html("div", { class: "exercise-output", role: "log", "aria-label": name });

  const clock = html("span", { "aria-hidden": "true" });
  const advice = html("span");
  let ticking;
  let drawing = Promise.resolve();

  function draw(kind, json) {
    const place = html("div", { "data-kind": kind });
    log.append(place);
    drawing = loadScript("drawing.js")
      .then((script) => script.draw[kind](place, json))
      .catch((error) => place.append(`The plot could not be drawn: ${error.message}`));
  }

  function add(kind, text) {
    if (kind === "plot" || kind === "figure") {
      draw(kind, text);
    } else if (kind === "printed" && log.lastChild?.dataset.kind === kind) {
      log.lastChild.append(text);
    } else if (kind === "wrong" || kind === "right") {
      const [reason, ...evidence] = text.split("\n  ");
      const lines = evidence.length ? [html("samp", { tabindex: 0 }, evidence.join("\n"))] : [];
      log.append(html("div", { "data-kind": kind }, reason, ...lines));
    } else {
      const scrolls = kind === "printed" ? { tabindex: 0 } : {};
      log.append(html("div", { "data-kind": kind, ...scrolls }, text));
    }
  }

  function startClock() {
    const start = performance.now();
    return setInterval(() => {
      const seconds = Math.round((performance.now() - start) / 1000);
      if (seconds < LONG_SECONDS) return;
      clock.textContent = `${seconds} s`;
      advice.textContent ||= LONG_RUN;
    }, 1000);
  }

  function showStage({ text, fraction }) {
    if (label.textContent !== text) label.textContent = text;
    // Never a bar that sweeps to and fro: without a graphics card, it slows Python's start.
    bar.hidden = fraction === undefined;
    bar.value = fraction ?? 0;
    if (!stage.hasChildNodes()) stage.append(label, bar, clock, advice);
    if (bar.hidden && text.startsWith("Running")) ticking ??= startClock();
    else stopClock();
  }

  function stopClock() {
    clearInterval(ticking);
    ticking = undefined;
    clock.textContent = advice.textContent = "";
  }

  // Brings up output that begins at the foot of the screen, but not if the reader has moved on.
  function reveal() {
    const { top, height } = log.getBoundingClientRect();
    const hidden = top + Math.min(height, REVEALED_PIXELS) - innerHeight;
    if (hidden > 0 && top < innerHeight + REVEALED_PIXELS) scrollBy({ top: hidden });
  }

  return {
    elements: [stage, log],
    add,
    showStage,
    reveal,
    drawn: () => drawing,
    isSilent: () => !log.querySelector("[data-kind]:not([data-kind=heading])"),
    hideStage() {
      stopClock();
      stage.replaceChildren();
    },
    clear: () => log.replaceChildren(),
  };
}
