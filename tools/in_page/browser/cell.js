// Offers to edit and run one of a chapter's own cells, or says why the page cannot.
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { makeBox, makeButton } from "./box.js";
import * as python from "./python.js";
import * as work from "./work.js";

export function explainNeeds(offer) {
  const link = html("a", { href: "index.html#run-the-notebooks" }, "run the notebook");
  offer.append(`This cell needs ${offer.dataset.needs}, which the page lacks. To change it, `, link, ".");
}

export function setUpCell({ element, offer, key, original }, earlier, number) {
  const name = `Cell ${number}`;
  const heading = html("div", { class: "cell-heading" });
  const editButton = makeButton("Edit and run", "Edit and run", edit);
  const restoreButton = makeButton("Restore my version", "Restore my version", () => {
    edit();
    box.undoReset();
  });
  let box;
  let isAskedFor = false;
  let hasRun = false;

  function edit() {
    isAskedFor = true;
    refresh();
    box.focus();
    python.prepare();
  }

  function goBack() {
    isAskedFor = hasRun = false;
    box.reset();
    editButton.focus();
  }

  function build() {
    box = makeBox({
      key,
      name,
      outputName: `Output of cell ${number}`,
      original,
      call: (code) => ["splinelib.exercises._page.run_cell", [code, earlier.codes()]],
      extras: [makeButton("Back to the book's version", "Back to the book's version", goBack)],
      onEdit() {
        isAskedFor = true; // It stays open even if the edit brings back the book's code.
        refresh();
        python.prepare();
      },
      onStart(output) {
        isAskedFor = hasRun = true;
        refresh();
        output.add("heading", earlier.areChanged() ? "Your output, with your changes to earlier cells" : "Your output");
      },
      onResult(code, result, output) {
        if (output.isSilent()) output.add("note", "It ran, and printed nothing.");
      },
    });
    box.element.prepend(heading);
    offer.after(box.element);
  }

  function refresh() {
    const { code, undo } = work.load(key);
    const isChanged = code !== undefined;
    if ((isAskedFor || isChanged) && !box) build();
    element.classList.toggle("is-open", isAskedFor || isChanged);
    element.classList.toggle("is-changed", isChanged || hasRun);
    heading.textContent = isChanged ? "Your version. Run it, then any later cell, to see the effect." : "The book's version, for you to change.";
    restoreButton.hidden = !undo;
  }

  work.onChange(refresh);
  refresh();
  offer.append(restoreButton, editButton);
}
