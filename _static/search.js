// Search: the page of results, from the index that tools/search_index.py writes, and the
// highlighting of a query's words there and in the page that a result opens.

window.bookSearch = (() => {
  // Plain letters, hyphens and apostrophes, one for one, so that positions stay the same.
  function fold(text) {
    return text.replace(/[–−]/g, "-").replace(/’/g, "'").replace(/[À-ſ]/g, (letter) => letter.normalize("NFD")[0]);
  }

  // Ω is not ω, and S is not s.
  const isSymbol = (text) => /^\p{L}$/u.test(text);

  // A word matches the start of a word, singular or plural. "P-spline" is one word.
  function patternsFor(query) {
    const words = fold(query).match(/[\p{L}\d_]+(?:[-.'][\p{L}\d_]+)*/gu);
    if (!words) return null;
    const sources = words.map((word) => {
      const stem = word.replace(/(?<=\p{L}{3})'?s$/u, "").replaceAll(".", "\\.").replaceAll("-", "[-\\s]");
      return word.length < 3 || /\d$/.test(word) ? `${stem}(?![\\p{L}\\d])` : `${stem}\\p{L}*`;
    });
    const flags = isSymbol(query) ? "gu" : "giu";
    const pattern = (source) => new RegExp(`(?<![\\p{L}\\d])(?:${source})`, flags);
    return { phrase: pattern(sources.join("[-\\s(]+")), words: sources.map(pattern), any: pattern(sources.join("|")) };
  }

  function markMatches(root, { any }) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    const leftAlone = ".math, .live-figure, .cm-editor, .visually-hidden, script, style, noscript, textarea";
    for (const text of texts.filter((text) => !text.parentElement.closest(leftAlone))) {
      for (const match of [...fold(text.data).matchAll(any)].reverse()) {
        const range = new Range();
        range.setStart(text, match.index);
        range.setEnd(text, match.index + match[0].length);
        range.surroundContents(document.createElement("mark"));
      }
    }
  }

  const MOST_RESULTS = 40;
  const EXCERPT_WORDS = 36;
  const FORMULA = /\\\(.*?\\\)/g;

  // Of a formula, only the Greek letters can be searched.
  const withoutFormulas = (text) => fold(text.replace(FORMULA, (formula) => `…${formula.match(/[Α-ω]/g)?.join("…") ?? ""}…`));
  function asName(text) {
    if (isSymbol(text)) return text;
    return fold(text).toLowerCase().replace(/[^\p{L}\d.]+/gu, " ").replace(/^[ .]+|(?<=\p{L}{2})s?[ .]*$|[ .]+$/gu, "");
  }
  const isLookUp = (entry) => entry.anchor.startsWith("splinelib.") || entry.page.endsWith("references.html");
  const count = (pattern, text) => text.match(pattern)?.length ?? 0;

  // The place that teaches a term comes first, then headings and bold words, then frequent use.
  function score(entry, query, { phrase, words }) {
    const names = (texts) => texts.some((text) => asName(text) === asName(query));
    const [title, prose] = [entry.title, entry.passages.join("\n")].map(withoutFormulas);
    const everything = [title, prose, entry.code ?? "", ...entry.defines].join("\n");
    if (!names(entry.defines) && !words.every((word) => count(word, everything))) return 0;
    // A name and a year ask for the work itself.
    const cites = entry.page.endsWith("references.html") && /\d{4}/.test(query) && count(words[0], title);
    const defines = cites || names(entry.defines);
    const weights = [
      [defines, 1000],
      [names([entry.title]), 200],
      [names(entry.bold), 100],
      [count(phrase, title), 50],
      [words.every((word) => count(word, title)), 20],
      [count(phrase, prose), 10 + 5 * Math.log(1 + count(phrase, prose))],
    ];
    const total = weights.reduce((sum, [holds, weight]) => sum + (holds ? weight : 0), 1);
    return isLookUp(entry) && !defines ? total / 3 : total;
  }

  // A few words around the first match, with every formula whole.
  function excerpt(entry, { phrase, words }) {
    // A function that is sought by name is shown by its summary.
    if (entry.anchor.startsWith("splinelib.") && count(phrase, entry.anchor)) return entry.passages[0] ?? "";
    const passages = [...entry.passages, ...(entry.code ?? "").split("\n")];
    const holding = (pattern) => passages.find((passage) => count(pattern, withoutFormulas(passage)));
    const passage = holding(phrase) ?? holding(words[0]) ?? passages[0];
    const parts = passage.match(/(?:\\\(.*?\\\)|\S)+/g) ?? [];
    const first = parts.findIndex((part) => count(words[0], withoutFormulas(part)));
    const start = Math.max(0, Math.min(first - EXCERPT_WORDS / 3, parts.length - EXCERPT_WORDS));
    const end = start + EXCERPT_WORDS;
    return [start ? "…" : "", ...parts.slice(start, end), end < parts.length ? "…" : ""].join(" ");
  }

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  function withFormulas(text) {
    return text.split(/(\\\(.*?\\\))/).map((part, i) => (i % 2 ? element("span", "math", part) : part));
  }

  function result(entry, query, patterns) {
    const link = element("a", "", ...withFormulas(entry.title));
    link.href = `${entry.page}?find=${encodeURIComponent(query)}#${entry.anchor}`;
    const chapter = element("span", "search-chapter", ...withFormulas(entry.chapter));
    return element("li", "", link, chapter, element("p", "", ...withFormulas(excerpt(entry, patterns))));
  }

  // This runs before MathJax starts, so it typesets the results with the rest of the page.
  addEventListener("DOMContentLoaded", () => {
    const results = document.getElementById("search-results");
    if (!results) return;
    const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
    for (const field of document.querySelectorAll("input[name=q]")) field.value = query;
    const patterns = patternsFor(query);
    if (!patterns) return;
    const found = window.searchIndex
      .map((entry) => ({ entry, score: score(entry, query, patterns) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    const list = element("ul", "search", ...found.slice(0, MOST_RESULTS).map(({ entry }) => result(entry, query, patterns)));
    markMatches(list, patterns);
    const places = found.length === 1 ? "1 place" : `${found.length} places`;
    const shown = found.length > MOST_RESULTS ? ` Here are the best ${MOST_RESULTS}.` : "";
    const summary = found.length ? `Found in ${places}.${shown}` : "Nothing was found. Try fewer or other words.";
    results.append(element("p", "search-summary", summary), list);
  });

  return { patternsFor, markMatches };
})();
