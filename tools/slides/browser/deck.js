// Typeset the formulas, and then start reveal.js. This runs before MathJax loads.

// The window for the notes has none of MathJax's styles, but can show MathML by itself.
async function typesetNotes() {
  for (const formula of document.querySelectorAll(".notes .math")) {
    const tex = formula.textContent.trim().slice(2, -2);
    formula.innerHTML = await window.MathJax.tex2mmlPromise(tex, { display: formula.matches("div") });
  }
}

async function start() {
  // A plot that is nearly as tall as it is wide has its words beside it.
  for (const plot of document.querySelectorAll("img.plot")) {
    await plot.decode();
    plot.parentElement.classList.add(plot.naturalWidth < 1.55 * plot.naturalHeight ? "beside" : "below");
  }
  await typesetNotes();
  await window.MathJax.typesetPromise([...document.querySelectorAll(".slide")]);
  await window.Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    controls: false,
    hash: true,
    hashOneBasedIndex: true,
    transition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    plugins: [window.RevealNotes],
  });
  // Take the keys back from a figure that has left the screen.
  window.Reveal.on("slidechanged", () => document.activeElement.matches("iframe") && document.activeElement.blur());
}

window.MathJax = {
  loader: { load: ["input/tex", "output/chtml", "a11y/assistive-mml"], paths: { fonts: "[mathjax]/../@mathjax" } },
  output: { matchFontHeight: false, scale: 1, linebreaks: { inline: false } },
  startup: { pageReady: start },
};
