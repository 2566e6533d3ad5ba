// A box for code. It is a plain text area until the reader first enters one, and only then is the
// editor loaded to take the place of each.
import { html, setAttributes } from "../../../splinelib/figures/live/browser/dom.js";
import { loadScript } from "./files.js";

const INDENT = "    ";
const waiting = new Set();

async function loadEditors() {
  // If the script does not arrive, the text areas go on working.
  const script = await loadScript("editor.js").catch(() => null);
  if (script) for (const upgrade of waiting) upgrade(script.makeEditor);
}

function makeTextArea({ code, attributes, onEdit, onRun }) {
  const plain = { spellcheck: false, autocapitalize: "off", autocorrect: "off", autocomplete: "off" };
  const area = html("textarea", { ...attributes, ...plain }, code);
  const fit = () => setAttributes(area, { rows: area.value.split("\n").length });
  let lastKey;
  area.addEventListener("input", () => {
    fit();
    onEdit();
  });
  area.addEventListener("keydown", (event) => {
    const isIndent = event.key === "Tab" && !event.shiftKey && lastKey !== "Escape";
    const isRun = event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey);
    lastKey = event.key;
    if (isIndent || isRun) event.preventDefault();
    if (isRun) onRun();
    if (isIndent) {
      area.setRangeText(INDENT, area.selectionStart, area.selectionStart, "end");
      onEdit();
    }
  });
  area.addEventListener("focus", loadEditors);
  fit();
  return {
    element: area,
    read: () => area.value,
    write(text) {
      area.value = text;
      fit();
    },
    focus: () => area.focus(),
  };
}

export function makeField(options) {
  let field = makeTextArea(options);
  function upgrade(makeEditor) {
    waiting.delete(upgrade);
    const area = field.element;
    const hadFocus = document.activeElement === area;
    const selection = { anchor: area.selectionStart, head: area.selectionEnd };
    field = makeEditor({ ...options, code: area.value, selection });
    area.after(field.element);
    if (hadFocus) field.focus();
    area.remove();
  }
  waiting.add(upgrade);
  return {
    element: html("div", { class: "exercise-field" }, field.element),
    focus: () => field.focus(),
    get code() {
      return field.read();
    },
    set code(text) {
      if (text !== field.read()) field.write(text);
    },
  };
}
