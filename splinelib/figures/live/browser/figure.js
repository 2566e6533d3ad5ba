// Puts a live figure together and keeps it in step with its model.
import { html } from "./dom.js";
import { evaluator } from "./graph.js";
import { makeButton, makeInput, makeReadout } from "./inputs.js";
import { claimKeys } from "./keys.js";
import { makePanel } from "./panel.js";

const PAGE_HEADER_PX = 58;
const LEAST_PERCENT = 36;

// The starting positions, and those with each input in turn at up to 25 of its stops.
function samplePositions({ start, inputs }) {
  const moves = inputs.flatMap(({ name, texts }) => {
    const length = Math.min(texts.length, 25);
    const stop = (i) => Math.round((i * (texts.length - 1)) / Math.max(length - 1, 1));
    return Array.from({ length }, (_, i) => ({ ...start, [name]: stop(i) }));
  });
  return [start, ...moves];
}

export function render({ model, el }) {
  const drawing = model.get("_drawing");
  const viewAt = evaluator(drawing.nodes);
  const store = {
    get: () => model.get("state"),
    set(changes) {
      model.set("state", { ...store.get(), ...changes });
      model.save_changes();
    },
  };
  const views = samplePositions(drawing).map(viewAt);
  const panels = drawing.panels.map((spec, i) => makePanel(spec, store, views, drawing.panels[i + 1]));
  const readouts = drawing.readouts.map(makeReadout);
  const inputs = drawing.inputs.map((spec) => makeInput(spec, store));
  const buttons = [...drawing.buttons, { label: "Reset", positions: drawing.start }].map(
    ({ label, positions }) => makeButton(label, () => store.set(positions)),
  );

  const draggable = drawing.panels.some((panel) => panel.handles.length);
  const hint = html("span", { class: "live-hint" }, "Drag a ringed point, or Tab to it and use the arrow keys.");
  if (draggable && !inputs.length) inputs.push({ element: hint, update() {} });

  const elements = (parts) => parts.map((part) => part.element);
  const figure = html(
    "div",
    {
      class: "live-figure tex2jax_ignore mathjax_ignore",
      role: "group",
      "aria-label": drawing.description,
    },
    html("div", { class: "live-panels" }, ...elements(panels)),
    html("div", { class: "live-readouts", "aria-live": "polite" }, ...elements(readouts)),
    html("div", { class: "live-inputs" }, ...elements(inputs), html("div", { class: "live-buttons" }, ...buttons)),
  );
  claimKeys();
  el.append(figure);

  function update() {
    const valueOf = viewAt(store.get());
    for (const part of [...panels, ...readouts, ...inputs]) part.update(valueOf);
  }
  // The plots give up height until the controls and all that they move are on the screen together.
  function fit() {
    const room = document.documentElement.clientHeight - PAGE_HEADER_PX;
    for (let percent = 100; percent >= LEAST_PERCENT; percent -= 4) {
      for (const panel of panels) panel.measure(figure.clientWidth, percent / 100);
      update();
      // Reset alone may fall below the edge.
      const needed = drawing.buttons.length ? buttons : elements([...readouts, ...inputs, ...panels]);
      const bottom = Math.max(...needed.map((element) => element.getBoundingClientRect().bottom));
      if (bottom - figure.getBoundingClientRect().top <= room) break;
    }
  }
  // Redrawing changes the figure's height, which an observer may not do during its own call.
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  observer.observe(figure);
  model.on("change:state", update);
  fit();
  return () => {
    observer.disconnect();
    model.off("change:state", update);
  };
}

// In a built page, this much of a widget's model stands in for the kernel.
export function renderWithoutKernel(el, traits) {
  // Going Back may load the page afresh. The reader expects each figure as they left it.
  const key = `live figure ${document.querySelectorAll(".live-figure").length} of ${location.pathname}`;
  const keep = () => sessionStorage.setItem(key, JSON.stringify(traits.state));
  addEventListener("pagehide", keep);
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") {
    traits.state = JSON.parse(sessionStorage.getItem(key)) ?? traits.state;
  }
  let changed;
  const model = {
    get: (name) => traits[name],
    set: (name, value) => (traits[name] = value),
    save_changes() {
      changed();
      queueMicrotask(keep); // A quick Back can overtake what is written only on leaving.
    },
    on: (_, listener) => (changed = listener),
  };
  render({ model, el });
}
