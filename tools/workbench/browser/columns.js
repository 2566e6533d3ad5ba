// From two columns of a table to x and y, with a question wherever the table leaves a doubt.
import { fromDayCount, isoText, plainDate } from "./dates.js";
import { isMissing, unitOf } from "./numbers.js";
import { READINGS, bestReadings, sample } from "./readings.js";
import { TableError } from "./table.js";

const NUMBERS = READINGS.filter(({ type }) => type === "number");
const MARKS = READINGS.slice(0, 2);
const YES = /^(1([.,]0+)?|y|yes|t|true|ja|oui)$/;
const NO = /^(0([.,]0+)?|n|no|f|false|nein|non)$/;
const MISSING_CODE = /^-?9{2,}(\.9+)?$/;

export const shown = (value, type) =>
  type === "date" ? plainDate(value) : String(Number(value.toPrecision(12)));

// The different entries of a column, whatever their case.
export const levelsOf = ({ cells }) => [
  ...new Set(cells.filter((cell) => !isMissing(cell)).map((cell) => cell.toLowerCase())),
];

// The decimal marks that some column of the table could not do without.
function provenMarks(table) {
  const proven = table.columns
    .filter(({ hasValues }) => hasValues)
    .flatMap(({ cells }) => {
      const marked = sample(cells.filter((cell) => /[.,]/.test(cell)));
      const fitting = MARKS.filter(({ read }) =>
        marked.every((cell) => isMissing(cell) || read(cell) !== undefined),
      );
      return fitting.length === 1 ? [fitting[0].id] : [];
    });
  return [...new Set(proven)];
}

// A column called "date" that holds numbers such as 45296 may have lost its format in a spreadsheet.
function dayCounts({ name }, [reading, ...others]) {
  if (reading?.type !== "number" || others.length || !/date|day|time|month/i.test(name)) return [];
  const [low, high] = extent(reading.values);
  if (low < 18264 || high > 54789) return []; // 1950 and 2050
  const values = reading.values.map((days) => days && fromDayCount(days));
  return [{ id: "day counts", type: "date", words: "dates", values }];
}

function chooseReading(table, column, readings, ask) {
  const found = (column.found ??= new Map()).get(readings) ?? bestReadings(column.cells, readings);
  column.found.set(readings, found); // Reading a long column takes a moment, and each answer asks again.
  const best = readings === NUMBERS ? found : [...found, ...dayCounts(column, found)];
  if (!best.length) {
    const example = column.cells.find((cell) => !isMissing(cell));
    const wanted = readings === NUMBERS ? "numbers" : "numbers or dates";
    throw new TableError(
      `“${column.name}” ${example ? `holds text, such as “${example}”` : "is empty"}. Choose a column of ${wanted}.`,
    );
  }
  if (best.length === 1) return best[0];
  const marks = best.every(({ type }) => type === "number") ? provenMarks(table) : [];
  const settled = marks.length === 1 && best.find(({ id }) => id === marks[0]);
  if (settled) return settled;
  // Best is a cell on which all the readings differ.
  const meanings = (i) =>
    best.map(({ values, type }) => (values[i] === undefined ? "nothing" : shown(values[i], type)));
  const variety = (i) => new Set(best.map(({ values }) => values[i])).size;
  const i = column.cells.reduce((most, _, k) => (variety(k) > variety(most) ? k : most), 0);
  const options = meanings(i).map((label, k) => ({ value: best[k].id, label }));
  const answer = ask(
    "reading",
    `In “${column.name}”, what does ${column.cells[i]} (row ${table.rows[i]}) mean?`,
    options,
  );
  return best.find(({ id }) => id === answer);
}

// 5% among plain numbers, or 300 g among kilograms, is not the number that it seems to be.
function inOneUnit(cells, values) {
  const units = cells.map((cell, i) =>
    values[i] === undefined ? undefined : unitOf(cell).toLowerCase(),
  );
  const counts = new Map();
  for (const unit of units) if (unit !== undefined) counts.set(unit, (counts.get(unit) ?? 0) + 1);
  const [usual] = [...counts].reduce((most, next) => (next[1] > most[1] ? next : most));
  return values.map((value, i) => (units[i] === usual ? value : undefined));
}

export function extent(values) {
  const present = values.filter((value) => value !== undefined);
  return [
    present.reduce((a, b) => Math.min(a, b), Infinity),
    present.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
}

// Such as −999, if it stands well apart from the other values, or is the only negative one.
function suspectedCodes(values) {
  const isCode = (value) => MISSING_CODE.test(value);
  const [low, high] = extent(values.filter((value) => !isCode(value)));
  const margin = (high - low) / 2;
  const isApart = (value) =>
    value < low - margin || value > high + margin || (value < 0 && low >= 0);
  return [...new Set(values.filter(isCode))].filter(isApart);
}

function readValues(table, column, readings, ask) {
  const reading = chooseReading(table, column, readings, ask);
  if (!reading) return undefined;
  const { cells, name } = column;
  let values = ["point", "comma"].includes(reading.id)
    ? inOneUnit(cells, reading.values)
    : reading.values;
  const unread = [...cells.keys()].filter((i) => values[i] === undefined && !isMissing(cells[i]));
  if (unread.length) {
    const examples = unread
      .slice(0, 3)
      .map((i) => `“${cells[i]}” (row ${table.rows[i]})`)
      .join(", ");
    const more = unread.length > 3 ? ` and ${unread.length - 3} more` : "";
    const text = `“${name}” holds ${reading.words}, but also ${examples}${more}. Correct the table, or:`;
    ask("unread", text, [
      {
        value: "leave",
        label: `Leave out ${unread.length > 1 ? `these ${unread.length} rows` : "this row"}`,
      },
    ]);
  }
  for (const code of reading.type === "number" ? suspectedCodes(values) : []) {
    const options = [
      { value: "missing", label: "It means “missing”" },
      { value: "real", label: "It is a real value" },
    ];
    const answer = ask(
      code,
      `“${name}” has ${code} in row ${table.rows[values.indexOf(code)]}, far from its other values.`,
      options,
    );
    if (answer === "missing") values = values.map((value) => (value === code ? undefined : value));
  }
  return { ...reading, values };
}

function readYesOrNo(column, ask) {
  const levels = levelsOf(column);
  let yes = levels.filter((level) => YES.test(level));
  if (!levels.every((level) => YES.test(level) || NO.test(level))) {
    if (levels.length !== 2) {
      throw new TableError(
        `Yes or no needs two different entries, but “${column.name}” has ${levels.length}: ${levels.slice(0, 4).join(", ")}${levels.length > 4 ? "…" : "."}`,
      );
    }
    yes = [
      ask(
        "yes",
        `In “${column.name}”, which is the yes?`,
        levels.map((level) => ({ value: level, label: level })),
      ),
    ];
    if (yes[0] === undefined) return undefined;
  }
  const values = column.cells.map((cell) =>
    isMissing(cell) ? undefined : Number(yes.includes(cell.toLowerCase())),
  );
  return { type: "number", words: `yes or no, where “${yes[0] ?? "yes"}” is 1`, values };
}

// Gives the `questions`, each with its `answer` from `answers` if it has one; each axis that could be
// read; and, once nothing is left to ask, the complete rows as `data`.
export function readColumns(table, { x, y, kind }, answers = {}) {
  if (x === y) throw new TableError("Choose two different columns for x and y.");
  const questions = [];
  const asker = (j) => (topic, text, options) => {
    const key = `${table.columns[j].name}: ${topic}`;
    const answer = options.find(({ value }) => value === answers[key])?.value;
    questions.push({ key, text, options, answer });
    return answer;
  };
  const across = readValues(table, table.columns[x], READINGS, asker(x));
  const up =
    kind === "yes or no"
      ? readYesOrNo(table.columns[y], asker(y))
      : readValues(table, table.columns[y], NUMBERS, asker(y));
  const read = { questions, x: across, y: up };
  if (questions.some(({ answer }) => answer === undefined)) return read;
  const complete = [...table.rows.keys()].filter(
    (i) => across.values[i] !== undefined && up.values[i] !== undefined,
  );
  const data = {
    x: complete.map((i) => (across.type === "date" ? isoText(across.values[i]) : across.values[i])),
    y: complete.map((i) => up.values[i]),
    rows: complete.map((i) => table.rows[i]),
    names: [x, y].map((j) => table.columns[j].name),
  };
  return { ...read, data };
}

// Two likely columns. A first column with no name is usually a list of row numbers.
export function suggestColumns({ columns }) {
  const usable = [...columns.keys()].filter(
    (j) => columns[j].hasValues || levelsOf(columns[j]).length === 2,
  );
  if (usable.length > 2 && !columns[0].isNamed && columns[1].isNamed && usable[0] === 0)
    usable.shift();
  const x = usable.find((j) => columns[j].hasValues) ?? 0;
  const others = usable.filter((j) => j !== x);
  return { x, y: others.find((j) => columns[j].hasValues) ?? others[0] ?? (x ? 0 : 1) };
}
