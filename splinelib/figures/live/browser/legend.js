// The heading of a panel: its y label, and a key to the marks that have labels.
import { html, show, svg, themed } from "./dom.js";
import { isVisible } from "./graph.js";
import { markPaths } from "./marks.js";
import { numberText } from "./text.js";

function colourBar({ colours, levels }) {
  const cells = colours.map((fill, x) => svg("rect", { x, width: 1.05, height: 1, fill }));
  const box = { viewBox: `0 0 ${colours.length} 1`, preserveAspectRatio: "none" };
  const bar = svg("svg", { ...box, width: 110, height: 10, "aria-hidden": true }, ...cells);
  return [`≤ ${numberText(levels[0])}`, bar, `≥ ${numberText(levels.at(-1))}`];
}

function swatch(mark) {
  if (mark.kind === "handles") {
    return html("span", { class: "live-handle-key", style: `--colour:${themed(mark.colours[0])}` });
  }
  const count = Math.min(mark.colours.length, 3);
  const paths = mark.colours.slice(0, count).flatMap((_, row) => {
    const [left, right] = [row, row + 1].map((k) => 1 + (22 * k) / count);
    const shapes = { points: `M${(left + right) / 2},7h0`, band: `M${left},1H${right}V13H${left}Z` };
    const slim = { ...mark, width: Math.min(mark.width, 5) };
    return markPaths(slim, row, shapes[mark.kind] ?? `M${left},7H${right}`);
  });
  const opacity = Math.max(mark.opacity, 0.3);
  return svg("svg", { width: 24, height: 14, opacity, "aria-hidden": true }, ...paths);
}

export function makeHeading(panel) {
  const labelled = [...panel.marks, ...panel.handles].filter((mark) => mark.label);
  const entries = labelled.map((mark) => {
    const words = html("span", {}, mark.label);
    const parts = mark.kind === "contours" ? [words, ...colourBar(mark)] : [swatch(mark), words];
    return html("span", { class: "live-key" }, ...parts);
  });
  const title = html("span", { class: "live-title" }, panel.heading ?? panel.y.label);
  return {
    element: html("div", { class: "live-heading" }, title, ...entries),
    update: (valueOf) => entries.forEach((entry, i) => show(entry, isVisible(labelled[i], valueOf))),
  };
}
