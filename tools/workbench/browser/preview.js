// Shows what was read, and asks about what could not be.
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { extent, shown } from "./columns.js";
import { isMissing } from "./numbers.js";
import { counted, part } from "./parts.js";

const FIRST_ROWS = 4;

const listed = (numbers) => numbers.slice(0, 6).join(", ") + (numbers.length > 6 ? "…" : "");
const rowsNumbered = (numbers) => `row${numbers.length > 1 ? "s" : ""} ${listed(numbers)}`;

// The first rows and the last. The chosen columns come first, and show their cells as understood.
export function showRows(table, understood = new Map()) {
  const order = [...new Set([...understood.keys(), ...table.columns.keys()])].slice(0, 30);
  function cellText(j, i) {
    const [cell, reading] = [table.columns[j].cells[i], understood.get(j)];
    if (!reading) return cell;
    return reading.values[i] === undefined
      ? isMissing(cell)
        ? "missing"
        : `${cell} ?`
      : shown(reading.values[i], reading.type);
  }
  const look = (j) => (understood.has(j) ? { class: "workbench-chosen" } : {});
  const row = (i) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, table.rows[i]),
      ...order.map((j) => html("td", look(j), cellText(j, i))),
    );
  const last = table.rows.length - 1;
  const rows = [...table.rows.keys()].filter((i) => i < FIRST_ROWS || i === last).map(row);
  if (last > FIRST_ROWS)
    rows.splice(-1, 0, html("tr", { "aria-hidden": true }, html("td", {}, "⋮")));
  const names = order.map((j) => html("th", { scope: "col", ...look(j) }, table.columns[j].name));
  const head = html("thead", {}, html("tr", {}, html("th", { scope: "col" }, "row"), ...names));
  part("rows").replaceChildren(html("table", {}, head, html("tbody", {}, ...rows)));
}

export function describeTable({ rows, columns, separator, skipped, headerRow }) {
  const words = [
    `Read ${counted(rows.length, "row")} of ${counted(columns.length, "column")}, separated by ${separator}.`,
  ];
  if (!headerRow) words.push("No row of names was found.");
  if (skipped.length)
    words.push(`Set aside as a title, remark or total: ${rowsNumbered(skipped)}.`);
  if (columns.some(({ name }) => name.includes("\ufffd")))
    words.push("Some letters could not be read: save the file as “CSV UTF-8”, or paste its cells.");
  part("read").textContent = words.join(" ");
}

// A code for "missing" or a misread date shows at once in the least and greatest values.
export function describeColumns(table, { x, y, data } = {}) {
  const range = (name, reading) => {
    const [low, high] = extent(reading.values);
    return low <= high
      ? [
          `${name}: ${reading.words}, from ${shown(low, reading.type)} to ${shown(high, reading.type)}.`,
        ]
      : [];
  };
  const lines = [...(x ? range("x", x) : []), ...(y ? range("y", y) : [])];
  if (data) {
    const used = new Set(data.rows);
    const dropped = table.rows.filter((row) => !used.has(row));
    lines.push(
      `${counted(used.size, "row")} will be used.${dropped.length ? ` ${counted(dropped.length, "row")} with no x or no y will be left out: ${rowsNumbered(dropped)}.` : ""}`,
    );
  }
  part("understood").replaceChildren(...lines.map((line) => html("div", {}, line)));
}

export function showQuestions(questions, onAnswer) {
  const focused = part("questions").contains(document.activeElement) && document.activeElement;
  const boxes = questions.map(({ key, text, options, answer }) => {
    const choices = options.map(({ value, label }) => {
      const input = html("input", { type: "radio", name: key, value });
      input.checked = value === answer;
      input.addEventListener("change", () => onAnswer(key, value));
      return html("label", {}, input, label);
    });
    const look = { class: `workbench-question${answer === undefined ? " workbench-open" : ""}` };
    return html("fieldset", look, html("legend", {}, text), ...choices);
  });
  part("questions").replaceChildren(...boxes);
  const inputs = [...part("questions").querySelectorAll("input")];
  inputs.find(({ name, value }) => name === focused.name && value === focused.value)?.focus();
}
