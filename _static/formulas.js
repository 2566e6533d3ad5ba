// MathJax would end a line at any operator. Keep it from doing so within a short pair of brackets.
// This runs before MathJax starts, and only on a page that has formulas.

if (window.MathJax) {
  const MOST_SYMBOLS = 14; // so that what is kept together fits on a phone

  const leaves = (node) => (node.isToken ? [node] : node.childNodes.flatMap((child) => (child ? leaves(child) : [])));

  window.MathJax.tex.postFilters = [
    ({ data: { root } }) => {
      const [symbols, openings] = [leaves(root), []];
      symbols.forEach((symbol, i) => {
        const text = symbol.isKind("mo") ? symbol.getText() : "";
        if (/^[([{⟨]$/.test(text)) openings.push(i);
        if (!/^[)\]}⟩]$/.test(text) || !openings.length) return;
        const within = symbols.slice(openings.pop() + 1, i + 1);
        if (within.length > MOST_SYMBOLS) return;
        for (const part of within) if (part.isKind("mo") || part.isKind("mspace")) part.attributes.set("linebreak", "nobreak");
      });
    },
  ];
}
