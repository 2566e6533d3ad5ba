// The script that draws a run's plots and live figures. It is loaded for the first of them.
import { renderWithoutKernel } from "../../../splinelib/figures/live/browser/figure.js";
import { addStyle, drawPlot } from "./plot.js";

addStyle();
document.currentScript.draw = {
  plot: drawPlot,
  figure: (element, json) => renderWithoutKernel(element, JSON.parse(json)),
};
