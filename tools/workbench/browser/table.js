// From text to a table: its separator, its header, and the rows that hold data.
import Papa from "papaparse";
import { isMissing } from "./numbers.js";
import { isValue, sample } from "./readings.js";

export const MOST_ROWS = 50000;
export const MOST_BYTES = 20e6;
export const SEPARATORS = { tabs: "\t", semicolons: ";", bars: "|", commas: ",", spaces: " " };
const NO_TABLE =
  "No table was found. It needs two columns or more, with numbers or dates in at least one.";
const TOTAL = /^((grand |sub-?)?totals?|sum|mean|average):?$/i;

// A fault in the table, with a message for its owner.
export class TableError extends Error {}

export function checkSize(bytes) {
  if (bytes > MOST_BYTES) {
    throw new TableError(
      `This is more than ${MOST_BYTES / 1e6} MB, the workbench's limit. Keep only the two columns that you need.`,
    );
  }
}

// Spaces of every kind become one plain space. Spreadsheets write '12 or ="12" to keep 12 as text.
const tidy = (cell) =>
  cell
    .replace(/\p{Cf}/gu, "")
    .replace(/^[\uff0b-\uff1a]+$/, (wideDigits) => wideDigits.normalize("NFKC"))
    .replace(/[\s\p{Cc}\ufffe\uffff]+/gu, " ")
    .trim()
    .replace(/^'(?=[-+\d])|^=?"([^"]*)"$/, "$1");

// The rows that hold anything, each with its number as a spreadsheet would show it.
function split(text, separator, preview = 0) {
  const delimiter = SEPARATORS[separator];
  const spaced = separator === "spaces" ? text.replace(/^ +| +$/gm, "").replace(/ +/g, " ") : text;
  const { data, errors } = Papa.parse(spaced, { delimiter, newline: "\n", preview });
  const rows = data
    .map((cells, i) => ({ number: i + 1, cells: cells.map(tidy) }))
    .filter(({ cells }) => cells.some(Boolean));
  return { rows, errors };
}

// The separator that leaves the most characters in numbers and dates. Papa Parse's own guess counts
// cells in a row, which titles and decimal commas mislead. Spaces, common in text, must win clearly.
function findSeparator(text) {
  const start = text.slice(0, 50000);
  const scores = Object.keys(SEPARATORS).map((separator) => {
    const rows = split(start, separator, 100).rows.filter(({ cells }) => cells.length > 1);
    const score = rows.flatMap(({ cells }) => cells.filter(isValue)).join("").length;
    return { separator, score: separator === "spaces" ? score / 2 : score };
  });
  return scores.reduce((best, next) => (next.score > best.score ? next : best)).separator;
}

const isWord = (cell = "") => !isMissing(cell) && !isValue(cell);
const filled = ({ cells }) => cells.filter(Boolean).length;
const isUnits = ({ cells }) => cells.every((cell) => /^(|\(\D.*\)|\[.*\])$/.test(cell));
const widthOf = (rows) => rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);

// The columns that hold mostly numbers or dates.
function valueColumns(rows) {
  const some = sample(rows);
  const count = (j, test) => some.filter(({ cells }) => test(cells[j] ?? "")).length;
  return [...Array(widthOf(some)).keys()].filter(
    (j) => count(j, isValue) >= Math.max(count(j, isWord), 1),
  );
}

// Of the rows above the data, the header has the most words over numbers. It is -1 if there is none.
function findHeader(rows, columns) {
  const words = ({ cells }) => columns.filter((j) => isWord(cells[j])).length;
  const isData = (row) =>
    !words(row) && filled(row) > 1 && columns.some((j) => isValue(row.cells[j] ?? ""));
  const first = rows.findIndex(isData);
  const above = rows.slice(0, first < 0 ? 1 : first);
  // A row such as "<5, no" is data with a faulty number, as its label comes again among the data.
  const data = rows.slice(above.length, above.length + 200).filter(isData);
  const recurs = (cell, j) => isWord(cell) && data.some(({ cells }) => cells[j] === cell);
  const isFaulty = ({ cells }) => cells.some(recurs) && columns.some((j) => /\d/.test(cells[j]));
  const mayName = (row) => filled(row) > 1 && !isUnits(row) && !isFaulty(row);
  const scores = above.map((row) => (mayName(row) ? words(row) : 0));
  return scores.lastIndexOf(Math.max(1, ...scores));
}

function namesOf(header, width) {
  const names = Array.from({ length: width }, (_, j) => header?.cells[j] || `column ${j + 1}`);
  return names.map((name, j) => (names.indexOf(name) < j ? `${name} (column ${j + 1})` : name));
}

// Whether a row is the header again, its units, a remark, or one of the totals at the foot.
function asideTest(header, body, columns) {
  const foot = new Set(body.slice(-3));
  const isTotal = ({ cells }) => cells.some((cell) => TOTAL.test(cell));
  const hasTotals = !body.slice(0, -3).some(isTotal);
  return (row) =>
    (hasTotals && foot.has(row) && isTotal(row)) ||
    (filled(row) === 1 && isWord(row.cells[0])) ||
    (row.cells[0].startsWith("#") &&
      isWord(row.cells[0]) &&
      !columns.some((j) => isValue(row.cells[j] ?? ""))) ||
    (row === body[0] && isUnits(row)) ||
    row.cells.join() === header?.cells.join();
}

function checkWidths(body, width, separator) {
  const isOdd = ({ cells }) =>
    cells.slice(width).some(Boolean) || (separator === "spaces" && cells.length < width);
  const odd = body.find(isOdd);
  if (!odd) return;
  const cause =
    separator === "commas"
      ? "If a comma is a decimal mark, separate the cells by semicolons or tabs, or paste them from a spreadsheet."
      : "Give each column a name, and each row one cell for each.";
  throw new TableError(
    `Row ${odd.number} has ${odd.cells.length} cells, but the table has ${width} columns. ${cause}`,
  );
}

// `choices` may fix the `separator`, and `headerRow`: a row's number, or 0 for none.
export function readTable(given, choices = {}) {
  checkSize(given.length);
  if (given.includes("\0")) {
    throw new TableError(
      "This is not a text file in UTF-8. Copy its cells from your spreadsheet and paste them, or save it as CSV.",
    );
  }
  const text = given.replace(/\r\n?/g, "\n").replace(/^\ufeff/, "");
  const separator = choices.separator ?? findSeparator(text);
  const tooLong = `The table has more than ${MOST_ROWS.toLocaleString("en")} rows, the workbench's limit. Take a sample, or use the notebook of chapter 16.`;
  // Counting lines first spares a huge table the reading. The margin is for titles and remarks.
  if ((text.match(/^.*\d/gm) ?? []).length > 1.1 * MOST_ROWS) throw new TableError(tooLong);
  const { rows, errors } = split(text, separator);
  if (errors.length) {
    throw new TableError(
      `In row ${errors[0].row + 1}, a quotation mark opens a cell but does not close it. Remove it, or close it.`,
    );
  }
  const columns = valueColumns(rows);
  if (!columns.length) throw new TableError(NO_TABLE);
  const at =
    choices.headerRow === undefined
      ? findHeader(rows, columns)
      : rows.findLastIndex(({ number }) => number <= choices.headerRow);
  const [header, below] = [rows[at], rows.slice(at + 1)];
  const isAside = asideTest(header, below, columns);
  const aside = new Set([...rows.slice(0, Math.max(at, 0)), ...below.filter(isAside)]);
  const body = below.filter((row) => !aside.has(row));
  if (body.length > MOST_ROWS) throw new TableError(tooLong);
  if (!body.length) throw new TableError("There are no rows of data below the header.");
  const width = (header ?? body[0]).cells.length;
  checkWidths(body, width, separator);
  const names = namesOf(header, width);
  const used = [...names.keys()].filter(
    (j) => header?.cells[j] || body.some(({ cells }) => cells[j]),
  );
  if (used.length < 2) throw new TableError(NO_TABLE);
  return {
    separator,
    headerRow: header?.number ?? 0,
    skipped: [...aside].map(({ number }) => number),
    rows: body.map(({ number }) => number),
    columns: used.map((j) => ({
      name: names[j],
      isNamed: Boolean(header?.cells[j]),
      hasValues: columns.includes(j),
      cells: body.map(({ cells }) => cells[j] ?? ""),
    })),
  };
}
