// Fit printed outputs to a narrow page, so that a number is never far from its name.
// A table is folded as R prints one: a few columns at a time, each time with the rows' names.

window.fitText = (() => {
  const LEAST_ROOM = 24; // for the words that hang beside a name
  const TEXTWRAP = 70;

  const longest = (lines) => Math.max(...lines.map((line) => line.length));
  const indentOf = (line) => line.match(/^ */)[0].length;

  function wrap(opening, text, indent, width) {
    const lines = [opening];
    text.match(/ *\S+/g)?.forEach((word, i) => {
      if (i && lines.at(-1).length + word.length > width) lines.push(" ".repeat(indent) + word.trim());
      else lines[lines.length - 1] += word;
    });
    return lines;
  }

  // Columns are parted where every row has two spaces.
  function columnsOf(rows) {
    const padded = rows.map((row) => row.padEnd(longest(rows)));
    const outline = Array.from({ length: longest(rows) }, (_, i) => (padded.every((row) => row[i] === " ") ? " " : "x"));
    return [...outline.join("").matchAll(/x+(?: x+)*/g)].map(({ 0: { length }, index }) =>
      padded.map((row) => row.slice(index, index + length)),
    );
  }

  const sideBySide = (columns) => columns[0].map((_, i) => columns.map((column) => column[i]).join("  ").trimEnd());

  // Null if some column cannot share a line with the names.
  function foldTable(columns, width) {
    // The names are the fewest columns that tell the rows apart.
    const count = 1 + columns.findIndex((_, i) => new Set(sideBySide(columns.slice(0, i + 1))).size === columns[0].length);
    const names = columns.slice(0, count || 1);
    const parts = [];
    for (const column of columns.slice(names.length)) {
      if (parts.length && longest(sideBySide([...parts.at(-1), column])) <= width) parts.at(-1).push(column);
      else parts.push([...names, column]);
    }
    const lines = parts.flatMap((part) => ["", ...sideBySide(part)]).slice(1);
    return lines.length && longest(lines) <= width ? lines : null;
  }

  // Each name, with the rest of its row wrapped beside it or, for want of room, below it.
  function hangRows(rows, [names], width) {
    const [margin, records] = [Math.min(...rows.map(indentOf)), []];
    const end = margin + names[0].length;
    for (const row of rows) {
      const [name, rest] = [row.slice(0, end), row.slice(end).trim()];
      if (name.trim() || !records.length) records.push({ name: name.padEnd(end), rest });
      else records.at(-1).rest += ` ${rest}`;
    }
    const [beside, below] = [width - end - 2, width - margin - 2];
    return records.flatMap(({ name, rest }) =>
      rest.length <= beside || (rest.length > below && beside >= LEAST_ROOM)
        ? wrap(`${name}  `, rest, end + 2, width)
        : [name.trimEnd(), ...wrap(" ".repeat(margin + 2), rest, margin + 2, width)],
    );
  }

  function fitRun(lines, width) {
    if (longest(lines) <= width) return lines;
    const columns = lines.some(isRow) ? columnsOf(lines) : [];
    if (columns.length < 2 || columns[0][0].length > width) {
      return lines.flatMap((line) => wrap("", line, indentOf(line) + 2, width));
    }
    const hasHeadings = lines.length > 1 && !(columns[0][0].trim() && /\d/.test(lines[0]));
    return (hasHeadings && foldTable(columns, width)) || hangRows(lines, columns, width);
  }

  const isRow = (line) => line.includes("  ");

  // Whether Python's textwrap would have ended `line` just there, to go on with `next`.
  function wasWrapped(line, next) {
    return !isRow(line) && line.length <= TEXTWRAP && line.length + 1 + next.split(" ")[0].length > TEXTWRAP;
  }

  // The text in lines of at most `width` characters.
  return (text, width) => {
    const runs = [];
    const lines = text.trimEnd().split(/ *\n/);
    lines.forEach((line, i) => {
      if (i && isRow(line) && isRow(lines[i - 1])) runs.at(-1).push(line);
      else if (i && width < TEXTWRAP && !isRow(line) && wasWrapped(lines[i - 1], line)) runs.at(-1)[0] += ` ${line}`;
      else runs.push([line]);
    });
    return runs.flatMap((run) => fitRun(run, width)).join("\n");
  };
})();

// Keep the text that is now in `pre` fitted to its width.
window.fitOutput = (() => {
  const ruler = document.createElement("canvas").getContext("2d");
  const originals = new WeakMap();

  function fit(pre) {
    const style = getComputedStyle(pre);
    ruler.font = `${style.fontSize} ${style.fontFamily}`;
    const room = pre.clientWidth - Number.parseFloat(style.paddingLeft) - Number.parseFloat(style.paddingRight);
    if (room <= 0) return;
    const fitted = window.fitText(originals.get(pre), Math.floor(room / ruler.measureText("0").width));
    if (fitted !== pre.textContent.replace(/ +$/gm, "").trimEnd()) pre.textContent = fitted;
  }

  // Refitting changes the height, which an observer may not do during its own call.
  const observer = new ResizeObserver((changes) => requestAnimationFrame(() => changes.forEach(({ target }) => fit(target))));
  return (pre) => {
    originals.set(pre, pre.textContent);
    observer.observe(pre);
  };
})();

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".bd-article :is(.cell_output, .highlight-text) .highlight > pre").forEach(window.fitOutput);
});
