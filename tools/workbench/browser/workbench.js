// The workbench's form: from a table and the reader's choices to a request for Python.
import { prepare } from "../../in_page/browser/python.js";
import { levelsOf, readColumns, suggestColumns } from "./columns.js";
import { readNumber } from "./numbers.js";
import { part, setOptions } from "./parts.js";
import { describeColumns, describeTable, showQuestions, showRows } from "./preview.js";
import { fit, forget } from "./runner.js";
import { watchSource } from "./source.js";
import { SEPARATORS, TableError, readTable } from "./table.js";

let text = "";
let table;
let answers = {};
let columns; // as read, unless they cannot be
let chosenNames = []; // of x and y, which outlast a correction to the table

const chosen = (axis) => Number(part(axis).value);
const kind = () => part("kind").querySelector(":checked").value;
const setKind = (value) => (part("kind").querySelector(`[value="${value}"]`).checked = true);

function showTable(next, error) {
  table = next;
  forget();
  part("table-error").textContent = error?.message ?? "";
  part("preview").hidden = part("settings").hidden = !table;
  part("layout").hidden = !text.trim();
}

function read(choices, example) {
  answers = {};
  try {
    showTable(text.trim() ? readTable(text, choices) : undefined);
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    showTable(undefined, error);
  }
  if (!table) return;
  prepare();
  part("separator").value = table.separator;
  part("header").value = table.headerRow;
  describeTable(table);
  const names = table.columns.map(({ name }) => name);
  const kept = (example ? [example.x, example.y] : chosenNames).map((name) => names.indexOf(name));
  const isKnown = kept.length > 0 && !kept.includes(-1);
  const [x, y] = isKnown ? kept : Object.values(suggestColumns(table));
  for (const [axis, j] of Object.entries({ x, y })) {
    setOptions(part(axis), [...names.entries()]);
    part(axis).value = j;
  }
  if (example || !isKnown) {
    part("period").value = part("shape").value = "";
    setKind(example?.kind ?? "measurement");
    if (!example) suggestKind();
  }
  update();
}

function suggestKind() {
  if (levelsOf(table.columns[chosen("y")]).length === 2) setKind("yes or no");
  else if (kind() === "yes or no") setKind("measurement");
}

function update() {
  forget();
  const [x, y] = [chosen("x"), chosen("y")];
  chosenNames = [x, y].map((j) => table.columns[j].name);
  try {
    columns = readColumns(table, { x, y, kind: kind() }, answers);
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    columns = undefined;
    part("error").textContent = error.message;
  }
  showRows(
    table,
    new Map([
      [x, columns?.x],
      [y, columns?.y],
    ]),
  );
  describeColumns(table, columns);
  showQuestions(columns?.questions ?? [], (key, value) => {
    answers[key] = value;
    update();
  });
  const hasDates = columns?.x?.type === "date";
  part("period-unit").textContent = hasDates
    ? "In days: 1 for a day, 7 for a week, 365.25 for a year"
    : "In the units of x";
}

// Null for none. Nothing is grouped in a period, so either mark is a decimal mark.
function readPeriod() {
  const typed = part("period").value.trim();
  if (!typed) return null;
  const period = /^[\d.,]+$/.test(typed) && readNumber(typed.replace(",", "."), ".");
  if (!(period > 0))
    throw new TableError(
      `The period is “${typed}”. Give a plain number above 0, or leave it empty.`,
    );
  if (part("shape").value)
    throw new TableError(
      "A curve that repeats cannot keep to a shape. Clear the period or the shape.",
    );
  return period;
}

function fitIfReady() {
  takeTyped();
  if (!table) {
    part("error").textContent = part("table-error").textContent
      ? "The table cannot be read yet: see the message below it."
      : "First paste a table, open a file or pick an example.";
  } else if (columns && !columns.data) {
    part("error").textContent = "First answer the question above.";
    part("questions").querySelector(".workbench-open input").focus();
  } else if (columns) {
    try {
      const request = {
        ...columns.data,
        kind: kind(),
        period: readPeriod(),
        shape: part("shape").value || null,
      };
      fit(request, [columns.x.id, columns.y.id].includes("comma"));
    } catch (error) {
      if (!(error instanceof TableError)) throw error;
      part("error").textContent = error.message;
    }
  }
}

const takeTyped = watchSource(
  (next, example) => {
    text = next;
    read({}, example);
  },
  (error) => {
    text = "";
    showTable(undefined, error);
  },
);
setOptions(
  part("separator"),
  Object.keys(SEPARATORS).map((name) => [name, name]),
);
part("separator").addEventListener("change", () => read({ separator: part("separator").value }));
part("header").addEventListener("change", () =>
  read({ separator: part("separator").value, headerRow: Number(part("header").value) }),
);
part("y").addEventListener("change", suggestKind);
for (const name of ["x", "y", "kind"]) part(name).addEventListener("change", update);
for (const name of ["period", "shape"]) part(name).addEventListener("input", update);
part("fit").addEventListener("click", fitIfReady);
