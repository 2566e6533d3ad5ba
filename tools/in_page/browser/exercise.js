// Turns the stub of a keyboard exercise into an editor that checks it.
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { makeBox, makeButton } from "./box.js";
import * as python from "./python.js";
import { chooseAndLoad, download } from "./transfer.js";
import * as work from "./work.js";

export function setUpExercise({ element, key, original, exercise: { number } }, earlier) {
  const name = `Exercise ${number}`;
  const undoButton = makeButton("Undo reset", `Undo reset ${name}`, () => {
    box.undoReset();
    resetButton.focus();
  });
  const resetButton = makeButton("Reset", `Reset ${name}`, () => box.reset());
  const mark = html("span");
  const box = makeBox({
    key,
    name,
    outputName: `Output of ${number}`,
    original,
    call: (code) => ["splinelib.exercises._page.run_exercise", [number, code, earlier.codes()]],
    extras: [
      resetButton,
      makeButton("Download", "Download my work", download),
      makeButton("Load", "Load my work", () => chooseAndLoad(box.tell)),
      undoButton,
      mark,
    ],
    onEdit: () => python.rehearse(number),
    onResult(code, hasPassed) {
      if (hasPassed) work.save(key, { solved: true, passed: code });
      else if (work.isSame(code, work.load(key).passed)) work.save(key, { passed: null }, [code]);
    },
  });

  function refresh() {
    const kept = work.load(key);
    undoButton.hidden = !kept.undo;
    mark.hidden = !kept.solved;
    mark.textContent = work.isPassing(kept) ? "Solved" : "An earlier version passed";
    mark.className = work.isPassing(kept) ? "exercise-solved" : "";
    element.classList.toggle("is-changed", kept.code !== undefined);
  }
  work.onChange(refresh);
  refresh();
  element.append(box.element);
}
