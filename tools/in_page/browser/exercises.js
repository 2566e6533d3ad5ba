// Turns the stub of each keyboard exercise into an editor that runs it.
import { chapters } from "built";
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { makeEditor } from "./editor.js";
import { makeOutput } from "./output.js";
import * as python from "./python.js";
import * as work from "./work.js";

const KEYS = "Shift+Enter runs. Ctrl+] and Ctrl+[ indent.".replaceAll(
  "Ctrl",
  /Mac/.test(navigator.platform) ? "⌘" : "Ctrl",
);
const NOT_SAVED = "This browser is not keeping your work. Download it before you leave.";

const cells = [...document.querySelectorAll("article .cell:has(.cell_input pre)")];
const editors = new Map();

const writtenCode = (cell) => cell.querySelector(".cell_input pre").textContent.trimEnd();
const currentCode = (cell) => editors.get(cell)?.code ?? writtenCode(cell);

function makeButton(action) {
  const button = html("button", { type: "button" });
  button.addEventListener("click", action);
  return button;
}

function activate(cell, exercise) {
  const { number } = exercise;
  const name = `Exercise ${number}`;
  const stub = writtenCode(cell);
  let running; // the AbortController of a run that has not ended
  let beforeReset;

  const keys = html("span", { class: "exercise-keys", id: `keys-${number}` }, KEYS);
  const editor = makeEditor({
    code: work.load(exercise).code ?? stub,
    attributes: { "aria-label": name, "aria-describedby": keys.id },
    onEdit: edited,
    onRun: run,
  });
  const runButton = makeButton(() => (running ? running.abort() : run()));
  const resetButton = makeButton(reset);
  const downloadButton = makeButton(() => work.download({ number, code: editor.code }));
  const mark = html("span", { class: "exercise-solved" }, "Solved");
  const warning = html("div", { class: "exercise-warning", role: "status" });
  const output = makeOutput(`Output of ${number}`);

  function label(button, text, fullName = `${text} ${name}`) {
    button.textContent = text;
    button.setAttribute("aria-label", fullName);
  }

  function refresh() {
    label(runButton, running ? "Stop" : "Run");
    label(resetButton, beforeReset ? "Undo reset" : "Reset");
    mark.hidden = !work.load(exercise).solved;
  }

  function save(changes) {
    warning.textContent = work.save(exercise, changes) ? "" : NOT_SAVED;
    refresh();
  }

  function edited() {
    beforeReset = undefined;
    save({ code: editor.code });
    python.rehearse(number);
  }

  function reset() {
    running?.abort();
    const restored = beforeReset ?? { code: undefined, solved: false };
    beforeReset = beforeReset ? undefined : { ...work.load(exercise), code: editor.code };
    editor.code = restored.code ?? stub;
    output.clear();
    save(restored);
  }

  async function run() {
    if (running) return;
    running = new AbortController();
    const { signal } = running;
    output.clear();
    refresh();
    const earlierCells = cells.slice(0, cells.indexOf(cell)).map(currentCode);
    const watcher = { onStage: output.showStage, onReport: output.add, signal };
    try {
      const passed = await python.call("splinelib.exercises._page.run_exercise", [number, editor.code, earlierCells], watcher);
      if (passed) save({ solved: true });
    } catch (error) {
      if (signal.aborted) output.add("note", "Stopped.");
      else output.add("error", `Python could not run: ${error.message}`);
    }
    running = undefined;
    output.hideStage();
    output.reveal();
    refresh();
  }

  work.onChangeElsewhere(() => {
    editor.code = work.load(exercise).code ?? stub;
    refresh();
  });
  label(downloadButton, "Download", "Download my work");
  refresh();
  editors.set(cell, editor);
  const bar = html("div", { class: "exercise-bar" }, runButton, resetButton, downloadButton);
  bar.append(mark, keys);
  const parts = [editor.element, bar, warning, ...output.elements];
  cell.append(html("div", { class: "exercise-editor tex2jax_ignore mathjax_ignore" }, ...parts));
}

for (const cell of cells.filter((cell) => cell.matches(".exercise-stub"))) {
  const isChecked = ({ number }) => writtenCode(cell).includes(`check("${number}"`);
  activate(cell, chapters.flatMap(({ exercises }) => exercises).find(isChecked));
}
