// From data to pixels and back, and where the ticks go.
import { DAY_MS, dateText, numberText, powerOfTen, scientific } from "./text.js";

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function warping(kind) {
  return kind === "log" ? [Math.log10, (u) => 10 ** u] : [(value) => value, (u) => u];
}

// Limits that hold all the values which the scale can show, with a margin on either side.
export function limitsAround(lists, kind, margin) {
  const [warp, unwarp] = warping(kind);
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      const u = warp(value);
      if (Number.isFinite(u)) [low, high] = [Math.min(low, u), Math.max(high, u)];
    }
  }
  if (low > high) [low, high] = [0, 1];
  const flat = high - low <= 1e-12 * Math.abs(high);
  const room = flat ? Math.abs(high) / 10 || 1 : margin * (high - low);
  return [unwarp(low - room), unwarp(high + room)];
}

export function makeScale(kind, limits, [from, to]) {
  const [warp, unwarp] = warping(kind);
  const [low, high] = limits.map(warp);
  return {
    kind,
    limits,
    pixels: [from, to],
    // Infinity means the edge. Other far points are kept within what browsers can draw.
    toPixel(value) {
      if (Math.abs(value) === Infinity) return value > 0 ? to : from;
      return clamp(from + ((warp(value) - low) / (high - low)) * (to - from), -1e5, 1e5);
    },
    toValue: (pixel) => unwarp(low + ((pixel - from) / (to - from)) * (high - low)),
  };
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step);
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9));
}

export function linearTicks(low, high, count) {
  const step = roundStep((high - low) / count);
  const decimals = -Math.floor(Math.log10(step) + 1e-9);
  const magnitude = Math.floor(Math.log10(Math.max(-low, high)));
  const text = (value) =>
    value && (magnitude >= 6 || decimals > 5)
      ? scientific(value, clamp(magnitude + decimals, 0, 15))
      : numberText(value, value || decimals <= 5 ? Math.max(decimals, 0) : 0);
  // Without a comma, four digits can be a year.
  const plain = (value) => (magnitude === 3 ? text(value).replace(",", "") : text(value));
  return multiples(step, low, high).map((value) => ({ value, text: plain(value) }));
}

function logTicks(low, high, count) {
  const [first, last] = [Math.log10(low), Math.log10(high)];
  if (last - first < 1) return linearTicks(low, high, count);
  const exponents = multiples(Math.ceil((last - first) / count), Math.floor(first), last);
  const factors = 3 * (last - first) <= count + 1 ? [1, 2, 5] : [1];
  const text = (factor, exponent) =>
    first >= -3.5 && last <= 4.5
      ? numberText(factor * 10 ** exponent, Math.max(0, -exponent))
      : (factor > 1 ? `${factor}×` : "") + powerOfTen(exponent);
  return exponents
    .flatMap((e) => factors.map((factor) => ({ value: factor * 10 ** e, text: text(factor, e) })))
    .filter(({ value }) => value >= low * (1 - 1e-9) && value <= high * (1 + 1e-9));
}

function timeTicks(low, high, count) {
  const least = (high - low) / count;
  if (least > 14) {
    const step = [1, 2, 3, 6].find((n) => n * 30.5 >= least) ?? 12 * roundStep(least / 365);
    const [first, last] = [low, high].map((days) => days / 30.436875);
    const fields = step < 12 ? { month: "short", year: "numeric" } : { year: "numeric" };
    return multiples(step, first - 1, last + 1)
      .map((months) => Date.UTC(1970, Math.round(months)) / DAY_MS)
      .filter((value) => low <= value && value <= high)
      .map((value) => ({ value, text: dateText(value, fields) }));
  }
  const seconds = [1, 5, 15, 60, 300, 900, 3600, 10800, 21600, 43200].map((n) => n / 86400);
  const step = [...seconds, 1, 2, 7, 14].find((days) => days >= least);
  const clock = { timeStyle: step < 1 / 1440 ? "medium" : "short" };
  return multiples(step, low, high).map((value) => {
    const midnight = Math.abs(value - Math.round(value)) < 1e-7;
    return { value, text: dateText(value, midnight ? { day: "numeric", month: "short" } : clock) };
  });
}

// At most about `count` ticks, each {value, text}.
export function ticks(kind, [low, high], count) {
  return { linear: linearTicks, log: logTicks, time: timeTicks }[kind](low, high, count);
}

// Ticks that have names, such as a factor's levels: as many, and as much of each, as `width` holds.
export function namedTicks(all, width) {
  const longest = Math.max(...all.map(({ text }) => text.length));
  const step = Math.ceil((all.length * (8 + 7 * Math.min(longest, 4))) / width);
  const letters = Math.max(4, Math.floor(((step * width) / all.length - 8) / 6.5));
  const cut = (text) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);
  return all.filter((_, i) => i % step === 0).map(({ value, text }) => ({ value, text: cut(text) }));
}
