// Shows what splinelib/workbench/page.py returns.
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { makeButton } from "../../../splinelib/figures/live/browser/inputs.js";
import { makeSlider } from "../../../splinelib/figures/live/browser/slider.js";
import { drawPlot } from "../../in_page/browser/plot.js";
import { part } from "./parts.js";

// The old plot goes only once the new one is there, so that the page does not jump.
function replacePlot(element, figure) {
  const old = [...element.children];
  drawPlot(element, figure);
  for (const child of old) child.remove();
}

export function showCurve({ figures, meaning, extremes, summary, code, remlDf }, df) {
  part("results").hidden = false;
  replacePlot(part("curve"), figures[0]);
  replacePlot(part("slope"), figures[1]);
  part("df-note").textContent =
    df === null
      ? "df says how flexible the curve is. This value was chosen from the data, by the method called REML."
      : `You set df by hand; REML chose ${remlDf.toFixed(1)}. The band does not allow for your choice, so report it.`;
  part("meaning").textContent = `${meaning} ${extremes}`;
  part("summary").replaceChildren(
    ...summary.split("\n").map((line) => html("span", {}, `${line}\n`)),
  );
  part("code").textContent = code;
  part("copied").textContent = "";
}

// Calls `onMove(df)`, where null is REML's choice. Returns a function that sets the slider.
export function showSlider({ stops, remlDf }, onMove) {
  const values = [
    ...stops.filter((df) => df < remlDf - 0.05),
    null,
    ...stops.filter((df) => df > remlDf + 0.05),
  ];
  const texts = values.map((df) => (df === null ? `${remlDf.toFixed(1)} (REML)` : String(df)));
  let position = values.indexOf(null);
  function moveTo(next) {
    if (next === position) return;
    slider.set((position = next));
    onMove(values[position]);
  }
  const slider = makeSlider({ label: "df", texts, width: 1 }, moveTo);
  const back = makeButton("Back to REML", () => moveTo(values.indexOf(null)));
  part("slider").replaceChildren(slider.element, html("div", { class: "live-buttons" }, back));
  slider.set(position);
  return (df) => slider.set((position = values.indexOf(df)));
}

export function showNoChecks(why) {
  part("checks").replaceChildren(html("p", {}, why));
}

export function showChecks({ checks, figure }) {
  const items = checks.map(({ question, verdict, answer, finding, advice }) =>
    html(
      "li",
      { "data-verdict": verdict },
      html("strong", {}, `${question} ${answer}.`),
      ` ${finding} ${advice}`,
    ),
  );
  const guide =
    "A residual is a row's distance from the curve. Hope for an even stripe along x, no wedge against the fitted value, no tilt against the next residual, and sorted residuals that follow their line. Small counts and yes-or-no data form stripes even when all is well.";
  const plots = html(
    "details",
    {},
    html("summary", {}, "Show the residuals"),
    html("p", {}, guide),
  );
  plots.addEventListener("toggle", () => drawPlot(plots, figure), { once: true });
  part("checks").replaceChildren(html("ul", {}, ...items), plots);
}
