// A pair of axes with its marks and handles, laid out for the width that the page gives it.
import { broadcast } from "./arrays.js";
import { html, setAttributes, svg } from "./dom.js";
import { isVisible, remembering } from "./graph.js";
import { makeHandles } from "./handles.js";
import { makeHeading } from "./legend.js";
import { makeMark } from "./marks.js";
import { clamp, limitsAround, makeScale, namedTicks, ticks } from "./scales.js";

const LEAST_PLOT_PX = 42;

// The limits of one axis: as given, or wide enough for each of several views of the scene.
export function axisLimits(spec, axis, views) {
  if (spec[axis].limits) return spec[axis].limits;
  const lists = views.flatMap((valueOf) =>
    [...spec.marks, ...spec.handles]
      .filter((mark) => isVisible(mark, valueOf))
      .flatMap((mark) => [mark[axis], mark[`${axis}2`]].filter(Boolean))
      .map((reference) => valueOf(reference).data),
  );
  return limitsAround(new Set(lists), spec[axis].scale, axis === "x" ? 0.02 : 0.06);
}

// The y limits, widened for the marks that must stay in view wherever they lie within the x limits.
function widened([low, high], spec, xLimits, valueOf) {
  const heights = spec.marks
    .filter((mark) => mark.keep_in_view && isVisible(mark, valueOf))
    .flatMap((mark) => [mark.y, mark.y2].filter(Boolean).map((y) => broadcast([valueOf(mark.x), valueOf(y)])))
    .map(([x, y]) => y.data.filter((_, i) => xLimits[0] <= x.data[i] && x.data[i] <= xLimits[1]));
  const [least, most] = limitsAround([[low, high], ...heights], spec.y.scale, 0.02);
  const passes = (test) => heights.some((list) => list.some(test));
  return [passes((y) => y < low) ? least : low, passes((y) => y > high) ? most : high];
}

function layOut(spec, { width, squeeze, xLabel }, xLimits, yLimits) {
  const [top, below] = [8, xLabel ? 40 : 22];
  const fullHeight = spec.height - top - (spec.x.label ? 40 : 22);
  let height = top + below + Math.max(Math.round(squeeze * fullHeight), Math.min(fullHeight, LEAST_PLOT_PX));
  const yTicks = ticks(spec.y.scale, yLimits, clamp((height - top - below) / 30, 3.3, 8));
  let left = Math.max(width < 200 ? 0 : 38, ...yTicks.map(({ text }) => 10 + 7 * text.length));
  let [right, inset] = [width - (width < 200 ? 4 : 14), 0];
  if (spec.equalAspect) {
    const ratio = (yLimits[1] - yLimits[0]) / (xLimits[1] - xLimits[0]);
    const spare = Math.max(0, right - left - (height - top - below) / ratio);
    inset = spare / 2;
    [left, right] = [left + inset, right - inset];
    height = (right - left) * ratio + top + below;
  }
  const roomy = ticks(spec.x.scale, xLimits, 4);
  const spacing = Math.max(48, ...roomy.map(({ text }) => 22 + 7 * text.length));
  const xTicks = spec.x.ticks
    ? namedTicks(spec.x.ticks, right - left)
    : ticks(spec.x.scale, xLimits, clamp((right - left) / spacing, 2.5, 11));
  const x = makeScale(spec.x.scale, xLimits, [left, right]);
  const y = makeScale(spec.y.scale, yLimits, [height - below, top]);
  return { width, height, inset, x, y, xTicks, yTicks, xLabel };
}

function drawAxes({ x, y, xTicks, yTicks, xLabel, width }) {
  const [[left, right], [bottom]] = [x.pixels, y.pixels];
  const rule = (d, kind) => svg("path", { d, class: kind });
  const parts = [];
  for (const { value, text } of yTicks) {
    const at = y.toPixel(value);
    parts.push(rule(`M${left},${at}H${right}`, value === 0 ? "live-axis" : "live-grid"));
    parts.push(svg("text", { x: left - 7, y: at + 4, class: "live-y-tick" }, text));
  }
  for (const { value, text } of xTicks) {
    const at = x.toPixel(value);
    const centre = Math.min(at, width - 3.5 * text.length);
    parts.push(rule(`M${at},${bottom}v5`, "live-axis"));
    parts.push(svg("text", { x: centre, y: bottom + 18, class: "live-x-tick" }, text));
  }
  const label = { x: (left + right) / 2, y: bottom + 35, class: "live-x-label" };
  return [...parts, rule(`M${left},${bottom}H${right}`, "live-axis"), svg("text", label, xLabel)];
}

// `views` are the scene at a sample of the controls' positions, and `next` is the following panel.
export function makePanel(spec, store, views, next) {
  const heading = makeHeading(spec);
  const marks = spec.marks.map(makeMark);
  const handles = spec.handles.map((group) => makeHandles(group, store));
  const axes = svg("g");
  // A nested svg clips what overflows it.
  const plot = svg("svg", { class: "live-marks" }, ...marks.map((mark) => mark.element));
  const name = [spec.y.label, spec.x.label].filter(Boolean).join(" against ") || "Plot";
  const picture = svg("svg", { class: "live-picture", role: "img", "aria-label": name }, axes, plot);
  const stage = html("div", { class: "live-stage" }, picture, ...handles.map((h) => h.element));
  const element = html("div", { class: "live-panel", style: `--share:${spec.width}` }, heading.element, stage);
  const beside = spec.beside && spec.width >= 0.5;
  element.classList.toggle("live-beside", beside);

  const limitsFor = (someViews) => ["x", "y"].flatMap((axis) => axisLimits(spec, axis, someViews));
  const fixedLimits = spec.follow ? null : limitsFor(views);
  const scalesFor = remembering((width, squeeze, xLabel, ...limits) => {
    const scales = layOut(spec, { width, squeeze, xLabel }, limits.slice(0, 2), limits.slice(2));
    const [[left, right], [bottom, top]] = [scales.x.pixels, scales.y.pixels];
    const box = { x: left - 5, y: top - 5, width: right - left + 10, height: bottom - top + 7 };
    setAttributes(plot, { ...box, viewBox: Object.values(box).join(" ") });
    setAttributes(picture, { viewBox: `0 0 ${width} ${scales.height}` });
    heading.element.style.setProperty("--inset", `${(100 * scales.inset) / width}%`);
    picture.dataset.scales = JSON.stringify({ x: scales.x, y: scales.y });
    axes.replaceChildren(...drawAxes(scales));
    return scales;
  });

  let [width, squeeze, xLabel] = [600, 1, spec.x.label];
  return {
    element,
    measure(figureWidth, share) {
      const narrow = figureWidth < 480;
      width = stage.getBoundingClientRect().width || width;
      squeeze = share * (narrow && spec.height > 200 ? 0.85 : 1);
      // Stacked panels write the x label that they share once, at the bottom.
      xLabel = narrow && !beside && next?.x.label === spec.x.label ? "" : spec.x.label;
    },
    update(valueOf) {
      const limits = fixedLimits ?? limitsFor([valueOf]);
      const xLimits = limits.slice(0, 2);
      const scales = scalesFor(width, squeeze, xLabel, ...xLimits, ...widened(limits.slice(2), spec, xLimits, valueOf));
      for (const part of [heading, ...marks, ...handles]) part.update(valueOf, scales);
    },
  };
}
