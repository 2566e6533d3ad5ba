// Dates as people write them, with or without a time. Date.parse would guess at 01/02/2024.
import { readHours } from "./numbers.js";

const HOUR_MS = 3600000;
const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const TIME =
  /(?:,? |T)(\d{1,2}:[\d:.,]+(?: ?[ap]\.?m\.?)?|(?<=T)\d\d) ?(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$/i;

// As in POSIX, 68 is 2068 and 69 is 1969.
const fullYear = (year) =>
  year.length === 2 ? Number(year) + (year < 69 ? 2000 : 1900) : Number(year);

// [year, month, day] as text. `order` decides only what the cell itself leaves open.
function fieldsOf(date, order) {
  const parts = date
    .replace(/(?<=\d)(st|nd|rd|th)\b/i, "")
    .split(/[-/., ]+/)
    .filter(Boolean);
  const named = parts.findIndex((part) => /^[a-z]{3,}$/i.test(part));
  if (named >= 0) {
    const [name] = parts.splice(named, 1);
    const month = String(1 + MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())));
    // Spreadsheets write January 2024 as Jan-24, and its 24th day as 24-Jan.
    if (parts.length === 1) return /\d{4}|^[a-z]+-\d\d$/i.test(date) ? [parts[0], month, "1"] : [];
    if (parts.length !== 2) return [];
    return parts[0].length === 4 ? [parts[0], month, parts[1]] : [parts[1], month, parts[0]];
  }
  if (/^\d{4}[-/]\d\d$/.test(date)) return [...parts, "1"];
  if (/^\d\d?[-/]\d{4}$/.test(date)) return [parts[1], parts[0], "1"];
  if (/^(19|20)\d{6}$/.test(date)) return [date.slice(0, 4), date.slice(4, 6), date.slice(6)];
  if (parts.length !== 3 || !/^\d+([-/.]) ?\d+\1 ?\d+\.?$/.test(date)) return [];
  return parts[0].length === 4 ? parts : [..."ymd"].map((field) => parts[order.indexOf(field)]);
}

// Milliseconds since 1970, or undefined. `order` is "dmy", "mdy" or "ymd". Zoned times become UTC.
export function readDate(cell, order) {
  const [time = "", clock = "0:00", sign, zoneHours = 0, zoneMinutes = 0] = cell.match(TIME) ?? [];
  const fields = fieldsOf(cell.slice(0, cell.length - time.length).replace(WEEKDAY, ""), order);
  if (!/^(\d\d|[1-9]\d{3}) \d\d? \d\d?$/.test(fields.join(" "))) return undefined;
  const [year, month, day] = [fullYear(fields[0]), fields[1] - 1, Number(fields[2])];
  const midnight = new Date(Date.UTC(year, month, day));
  const hours = readHours(clock.includes(":") ? clock : `${clock}:00`);
  if (midnight.getUTCMonth() !== month || midnight.getUTCDate() !== day || !(hours <= 24))
    return undefined;
  const zone = (sign === "-" ? -1 : 1) * (Number(zoneHours) + zoneMinutes / 60);
  return midnight.getTime() + Math.round((hours - zone) * HOUR_MS);
}

// Spreadsheets store a date as a count of days, of which 25569 is the start of 1970.
export const fromDayCount = (days) => Math.round((days - 25569) * 86400) * 1000;

export const isoText = (milliseconds) => new Date(milliseconds).toISOString().slice(0, -1);

// With the month in words, which no one can misread.
export function plainDate(milliseconds) {
  const date = new Date(milliseconds);
  const day = date.toLocaleDateString("en-GB", { timeZone: "UTC", dateStyle: "medium" });
  return `${day} ${isoText(milliseconds)
    .slice(11)
    .replace(/(:00)?\.000$/, "")}`.replace(/ 00:00$/, "");
}
