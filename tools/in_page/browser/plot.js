// Draws a figure that splinelib/plotting/in_page.py has described, with the live figures' panels.
import { array } from "../../../splinelib/figures/live/browser/arrays.js";
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import STYLE from "../../../splinelib/figures/live/browser/figure.css" with { type: "text" };
import { unpack } from "../../../splinelib/figures/live/browser/graph.js";
import { axisLimits, makePanel } from "../../../splinelib/figures/live/browser/panel.js";
import { limitsAround, linearTicks } from "../../../splinelib/figures/live/browser/scales.js";

const PIXELS_PER_POINT = 96 / 72;
const LAYERS = ["contours", "points", "band", "segments", "line"]; // from the back

// Nothing in these plots moves, so each coordinate stands for its own value.
const valueOf = (coordinate) => coordinate;
const number = (value) => array([], Float64Array.of(value));

// From dark purple through green to yellow, like Matplotlib's default colour map.
const shade = (share) =>
  `oklch(${0.32 + 0.6 * share} ${0.11 + 0.07 * share} ${310 - 205 * share ** 0.8})`;

function contours(x, y, z) {
  const levels = linearTicks(...limitsAround([z.data], "linear", 0), 14).map(({ value }) => value);
  const colours = Array.from({ length: levels.length + 1 }, (_, i) => shade(i / levels.length));
  return { kind: "contours", x, y, z, levels, colours };
}

function liveMark({ kind, values, colour, dot: [diameter, opacity], thin, ...look }) {
  const [a, b, c] = values.map(({ shape, base64 }) =>
    array(shape, unpack({ base64, bytes: 8, offset: 0 })),
  );
  const [start, end] = [number(-Infinity), number(Infinity)];
  const size = (diameter * PIXELS_PER_POINT) / 2;
  const dots = () => ({
    kind: "points",
    x: a,
    y: b,
    ...(look.hollow ? { size: size + 0.5 } : { size, opacity }),
  });
  const parts = {
    points: dots,
    scatter: dots,
    line: () => ({ kind, x: a, y: b }),
    band: () => ({ kind, x: a, y: b, x2: a, y2: c, opacity: 0.25 }),
    bars: () => ({ kind: "segments", x: a, y: b, x2: a, y2: c }),
    "x rules": () => ({ kind: "segments", x: a, y: start, x2: a, y2: end }),
    "y rules": () => ({ kind: "segments", x: start, y: a, x2: end, y2: a }),
    contours: () => contours(a, b, c),
  }[kind]();
  return {
    colours: [colour],
    width: thin ? 1.2 : 2.5,
    opacity: 1,
    visible: number(1),
    ...look,
    ...parts,
  };
}

function livePanel({ x, y, title, names, equalAspect, marks }, count) {
  const ticks = names.length ? names.map(([value, text]) => ({ value, text })) : null;
  return {
    x: { ...x, ticks },
    y,
    heading: [y.label, title].filter(Boolean).join(", "),
    marks: marks.map(liveMark).sort((a, b) => LAYERS.indexOf(a.kind) - LAYERS.indexOf(b.kind)),
    handles: [],
    beside: false,
    equalAspect,
    width: count > 1 ? 0.5 : 1,
    height: count > 1 ? 210 : 320,
  };
}

export function addStyle() {
  if (!document.getElementById("plot-style")) document.head.append(html("style", { id: "plot-style" }, STYLE));
}

// Appends the figure to `element`, and returns it. `figure` is the JSON, parsed or not.
export function drawPlot(element, figure) {
  const { panels: plots, shareY } = typeof figure === "string" ? JSON.parse(figure) : figure;
  const specs = plots.map((plot) => livePanel(plot, plots.length));
  const alike = shareY.map((i) => specs[i]);
  const shared = limitsAround(
    alike.map((spec) => axisLimits(spec, "y", [valueOf])),
    "linear",
    0,
  );
  for (const spec of alike) spec.y.limits ??= shared;

  addStyle();
  const panels = specs.map((spec) => makePanel(spec, null, [valueOf]));
  const drawn = html(
    "div",
    { class: "live-figure tex2jax_ignore mathjax_ignore" },
    html("div", { class: "live-panels" }, ...panels.map((panel) => panel.element)),
  );
  element.append(drawn);
  function fit() {
    for (const panel of panels) {
      panel.measure(drawn.clientWidth, 1);
      panel.update(valueOf);
    }
  }
  // Redrawing changes the figure's height, which an observer may not do during its own call.
  const observer = new ResizeObserver(() =>
    drawn.isConnected ? requestAnimationFrame(fit) : observer.disconnect(),
  );
  observer.observe(drawn);
  fit();
  return drawn;
}
