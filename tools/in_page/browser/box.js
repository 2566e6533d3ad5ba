// What an exercise and a chapter's own cell share: the code, its versions, Run and the output.
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { makeField } from "./field.js";
import { makeOutput } from "./output.js";
import * as python from "./python.js";
import * as work from "./work.js";

const KEYS = "Shift+Enter runs. Tab indents; Esc, then Tab, leaves.";
const NOT_SAVED = "This browser is not keeping your work. Download it before you leave.";

let boxes = 0;

export function makeButton(text, fullName, action) {
  const button = html("button", { type: "button", "aria-label": fullName }, text);
  button.addEventListener("click", action);
  return button;
}

function makeVersions(name, restore) {
  const summary = html("summary");
  const element = html("details", { class: "exercise-versions" });
  let listed;
  function item(code, i, passed) {
    const use = makeButton("Use this version", `Use this version, number ${i + 1}, of ${name}`, () => restore(code));
    const remark = code === passed ? "This one passed the check." : "";
    return html("div", {}, html("pre", { tabindex: 0 }, code), use, remark);
  }
  function show(kept) {
    const codes = work.otherVersions(kept);
    const listing = JSON.stringify([codes, kept.passed]);
    if (listing === listed) return;
    listed = listing;
    element.hidden = !codes.length;
    summary.textContent = `Other versions (${codes.length})`;
    element.replaceChildren(summary, ...codes.map((code, i) => item(code, i, kept.passed)));
  }
  return { element, show };
}

// `call(code)` gives the Python function that runs the code, and its arguments. `extras` join the
// buttons. `onResult(code, result, output)` follows a run that was not stopped.
export function makeBox({ key, name, outputName, original, call, extras, onEdit, onStart, onResult }) {
  let running; // the AbortController of a run that has not ended
  let known = work.load(key).code; // what was stored when this page last looked

  const keys = html("span", { class: "exercise-keys", id: `keys-${++boxes}` }, KEYS);
  const field = makeField({
    code: known ?? original,
    attributes: { "aria-label": name, "aria-describedby": keys.id },
    onEdit: edited,
    onRun: run,
  });
  const runButton = makeButton("Run", "", ({ detail: clicks }) => {
    if (clicks > 1) return; // The second half of a double click would land on Stop.
    if (running) running.abort();
    else run();
  });
  const forPaper = html("pre", { class: "exercise-paper" });
  const message = html("div", { class: "exercise-warning", role: "status" });
  const versions = makeVersions(name, (code) => {
    const { solved, passed } = work.load(key);
    change({ code, solved: solved || code === passed });
    field.focus();
  });
  const output = makeOutput(outputName);

  function refresh() {
    const kept = work.load(key);
    if (kept.code !== known) {
      known = kept.code;
      field.code = known ?? original;
      output.clear();
    }
    runButton.textContent = running ? "Stop" : "Run";
    runButton.setAttribute("aria-label", `${runButton.textContent} ${name}`);
    forPaper.textContent = field.code;
    versions.show(kept);
    if (!work.isSaved(key)) message.textContent = NOT_SAVED;
    else if (message.textContent === NOT_SAVED) message.textContent = "";
  }

  function edited() {
    const stored = work.load(key).code;
    const unseen = stored === known ? [] : [stored]; // from another tab, whose news has not come
    known = field.code === original ? undefined : field.code;
    message.textContent = "";
    work.save(key, { code: known }, unseen);
    onEdit();
  }

  function change(changes) {
    running?.abort();
    output.clear();
    work.replace(key, changes);
  }

  function reset() {
    const { code, solved, undo } = work.load(key);
    change({ code: undefined, solved: false, undo: code === undefined ? undo : { code, solved } });
  }

  function undoReset() {
    const { code, solved, undo } = work.load(key);
    if (!undo) return;
    change({ code: undo.code, solved: undo.solved || solved, undo: undefined });
    if (code !== undefined) versions.element.open = true; // to show where the newer code has gone
  }

  async function run() {
    if (running) return;
    running = new AbortController();
    const { signal } = running;
    const { code } = field;
    output.clear();
    onStart?.(output);
    refresh();
    try {
      const result = await python.call(...call(code), { onStage: output.showStage, onReport: output.add, signal });
      await output.drawn();
      onResult(code, result, output);
    } catch (error) {
      if (signal.aborted) output.add("note", "Stopped.");
      else output.add("error", `Python could not run: ${error.message}`);
    }
    running = undefined;
    output.hideStage();
    output.reveal();
    refresh();
  }

  work.onChange(refresh);
  refresh();
  const bar = html("div", { class: "exercise-bar" }, runButton, ...extras, keys);
  const parts = [field.element, forPaper, bar, message, versions.element, ...output.elements];
  return {
    element: html("div", { class: "exercise-editor tex2jax_ignore mathjax_ignore" }, ...parts),
    focus: field.focus,
    tell: (text) => (message.textContent = text),
    reset,
    undoReset,
  };
}
