// The ways in which a column may be read. Where several fit equally well, the page must ask.
import { readDate } from "./dates.js";
import { readHours, readNumber } from "./numbers.js";

export const READINGS = [
  { id: "point", type: "number", words: "numbers", read: (cell) => readNumber(cell, ".") },
  {
    id: "comma",
    type: "number",
    words: "numbers with decimal commas",
    read: (cell) => readNumber(cell, ","),
  },
  { id: "dmy", type: "date", words: "dates", read: (cell) => readDate(cell, "dmy") },
  { id: "mdy", type: "date", words: "dates, month first", read: (cell) => readDate(cell, "mdy") },
  { id: "ymd", type: "date", words: "dates, year first", read: (cell) => readDate(cell, "ymd") },
  { id: "hours", type: "number", words: "times, in hours", read: readHours },
];

export const isValue = (cell) =>
  /\d/.test(cell) && READINGS.some(({ read }) => read(cell) !== undefined);

// Up to `count` of the items, spread evenly over them.
export const sample = (items, count = 200) =>
  items.filter((_, i) => i % Math.ceil(items.length / count) === 0);

// Of `readings`, those that understand the most cells, each with its `values`. No two agree.
export function bestReadings(cells, readings = READINGS) {
  const some = sample(cells.filter((cell) => /\d/.test(cell)));
  const tried = readings
    .filter(({ read }) => some.some((cell) => read(cell) !== undefined))
    .map((reading) => ({ ...reading, values: cells.map((cell) => reading.read(cell)) }));
  const counts = tried.map(({ values }) => values.filter((value) => value !== undefined).length);
  const best = tried.filter((_, i) => counts[i] === Math.max(...counts));
  const agree = (a, b) => a.type === b.type && a.values.every((value, i) => value === b.values[i]);
  return best.filter((reading, i) => !best.slice(0, i).some((other) => agree(reading, other)));
}
