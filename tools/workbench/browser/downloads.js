// The curve as CSV and the plot as SVG.
import Papa from "papaparse";
import { html, setAttributes, svg } from "../../../splinelib/figures/live/browser/dom.js";
import { drawPlot } from "../../in_page/browser/plot.js";

const SVG_WIDTH = 760;
const PAINT = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-linecap",
  "stroke-linejoin",
  "font-size",
  "font-weight",
  "text-anchor",
];

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
}

// Written as the reader's own table was, so that their spreadsheet opens it. A name that could be
// taken for a formula gets an apostrophe, and the byte-order mark tells Excel that this is UTF-8.
export function curveCsv({ grid, columns, slopeName }, [x, y], hasDecimalCommas) {
  const delimiter = hasDecimalCommas ? ";" : ",";
  const withBand = (name) => [name, `${name}, low 95%`, `${name}, high 95%`];
  const names = [x, ...withBand(`${y} (curve)`), ...withBand(slopeName)];
  if (columns.slow) names.push(`${y} (if the wiggles are noise)`);
  const header = Papa.unparse([names], { delimiter, quotes: true, escapeFormulae: /^[=+\-@]/ });
  const number = (value) =>
    value === null ? "" : String(value).replace(".", hasDecimalCommas ? "," : ".");
  const place = (value) => (typeof value === "string" ? value.replace("T", " ") : number(value));
  const rows = grid.map((at, i) => [
    place(at),
    ...Object.values(columns).map((column) => number(column[i])),
  ]);
  return `\ufeff${header}\r\n${Papa.unparse(rows, { delimiter })}\r\n`;
}

// A copy with its styles as attributes, and plain colours, which every program can read.
function standalone(original) {
  const copy = original.cloneNode(true);
  const [originals, copies] = [original, copy].map((top) => [top, ...top.querySelectorAll("*")]);
  copies.forEach((element, i) => {
    const computed = getComputedStyle(originals[i]);
    const [, paint, colour] =
      element.getAttribute("style")?.match(/(\w+):\s*oklch\(from (\S+)/) ?? [];
    for (const name of PAINT)
      element.setAttribute(name, name === paint ? colour : computed.getPropertyValue(name));
    for (const name of ["style", "class", "data-scales"]) element.removeAttribute(name);
  });
  return copy;
}

// Drawn afresh out of sight, so that it has one width and a white ground on any screen.
export function plotSvg(figure) {
  const stage = html("div", { style: `position:fixed;top:0;left:-9999px;width:${SVG_WIDTH}px` });
  document.body.append(stage);
  const drawn = drawPlot(stage, figure);
  drawn.classList.add("live-on-paper");
  const frame = drawn.getBoundingClientRect();
  const boxOf = ({ left, top, width, height }) => ({
    x: left - frame.left,
    y: top - frame.top,
    width,
    height,
  });
  const pictures = [...drawn.querySelectorAll(".live-picture, .live-key > svg")].map((picture) =>
    setAttributes(standalone(picture), {
      ...boxOf(picture.getBoundingClientRect()),
      overflow: "visible",
    }),
  );
  const words = [...drawn.querySelectorAll(".live-title, .live-key > span")].map((label) => {
    const [{ x, y }, { color, fontWeight }] = [
      boxOf(label.getBoundingClientRect()),
      getComputedStyle(label),
    ];
    return svg(
      "text",
      { x, y: y + 13, fill: color, "font-size": 13, "font-weight": fontWeight },
      label.textContent,
    );
  });
  const size = { width: frame.width, height: Math.ceil(frame.height) };
  const look = {
    ...size,
    viewBox: `0 0 ${size.width} ${size.height}`,
    "font-family": "system-ui, sans-serif",
  };
  const whole = svg("svg", look, svg("rect", { ...size, fill: "#fff" }), ...pictures, ...words);
  stage.remove();
  return new XMLSerializer().serializeToString(whole);
}
