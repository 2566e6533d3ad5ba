// Numbers as people write them: 1,234.5 or 1.234,5, −3, (3), $12, 45% and 12 kg.

const MISSING =
  /^(|[-–—.?*]+|na|n\/a|n\.a\.|nan|null|nil|none|missing|nd|n\.d\.|\\n|<na>|nat|#[a-z/0]+[!?]?)$/i;

export const isMissing = (cell) => MISSING.test(cell);

const UNIT = /(?<=[\d.]) ?([%‰]|[°\p{L}][°\p{L}/]{0,5})$/u;
export const unitOf = (cell) => cell.match(UNIT)?.[1] ?? "";

// Digits are grouped in threes, or in India in twos before the last three.
function pattern(decimal, groupers) {
  const grouped = `[1-9]\\d{0,2}(?:[${groupers}]\\d{3})+|[1-9]\\d?(?:[${groupers}]\\d{2})+[${groupers}]\\d{3}`;
  return new RegExp(`^([-+]?)(${grouped}|\\d*)(?:[${decimal}](\\d*))?(e[-+]?\\d+)?$`, "i");
}
const PATTERNS = { ".": pattern(".", ", '’"), ",": pattern(",", ". '’") };

// The number in a cell whose decimal mark is `decimal`, or undefined.
export function readNumber(cell, decimal) {
  const bare = cell
    .replace(UNIT, "")
    .replace(/ ?\p{Sc} ?/u, "")
    .replace(/[−–]/g, "-")
    .replace(/^\((.+)\)$|^(.+)-$/, "-$1$2");
  const [, sign, whole, fraction = "", exponent = ""] = bare.match(PATTERNS[decimal]) ?? [];
  if (!whole && !fraction) return undefined;
  const value = Number(`${sign}${whole.replace(/\D/g, "")}.${fraction}0${exponent}`);
  return Number.isFinite(value) ? value : undefined;
}

// A time of day or a duration, such as 13:45 or 1:45 pm, in hours; or undefined.
export function readHours(cell) {
  const [, hours, minutes, seconds = "0", half] =
    cell.match(/^(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)?$/i) ?? [];
  if (hours === undefined || (half && hours > 12)) return undefined;
  const hour = half ? (hours % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  return hour + minutes / 60 + seconds.replace(",", ".") / 3600;
}
