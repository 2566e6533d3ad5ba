// The ways in which a table's text arrives: typed, pasted, dropped, opened, or as an example.
import { EXAMPLES } from "./examples.js";
import { part, root, setOptions } from "./parts.js";
import { checkSize } from "./table.js";

const MOST_IN_BOX = 100000; // characters; a browser takes seconds to lay out much more
const TYPING_PAUSE_MS = 250;

// Calls `onText(text, example)` with each new table, or `onError(error)`. Returns a function that
// passes on at once whatever has just been typed.
export function watchSource(onText, onError) {
  const [box, picker, examples] = ["text", "file", "example"].map(part);
  const invitation = box.placeholder;
  let timer;

  function take(text, name, example) {
    clearTimeout(timer);
    timer = undefined;
    const fits = text.length <= MOST_IN_BOX;
    box.value = fits ? text : "";
    box.placeholder = fits ? invitation : `${name} is too long to show here.`;
    if (!example) examples.value = "";
    onText(text, example);
  }

  function takeTyped() {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    examples.value = "";
    box.placeholder = invitation;
    onText(box.value);
  }

  function open(file) {
    try {
      checkSize(file.size);
    } catch (error) {
      return onError(error);
    }
    const reader = new FileReader();
    reader.onload = () => take(reader.result, file.name);
    reader.onerror = () => onError(new Error(`${file.name} could not be opened.`));
    reader.readAsText(file);
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(takeTyped, TYPING_PAUSE_MS);
  });
  box.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (text.length <= MOST_IN_BOX) return;
    event.preventDefault();
    take(text, "What you pasted");
  });
  picker.addEventListener("change", () => picker.files[0] && open(picker.files[0]));
  picker.addEventListener("click", () => (picker.value = "")); // so that a corrected file opens again

  // A file dropped anywhere on the page is meant for us; the browser would leave the page for it.
  const hasFile = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    root.classList.add("workbench-dropping");
  });
  document.addEventListener("dragleave", () => root.classList.remove("workbench-dropping"));
  document.addEventListener("drop", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    root.classList.remove("workbench-dropping");
    open(event.dataTransfer.files[0]);
  });

  setOptions(examples, [["", "choose…"], ...EXAMPLES.map(({ title }, i) => [i, title])]);
  examples.addEventListener("change", () => {
    const example = EXAMPLES[examples.value];
    if (example) take(example.text, example.title, example);
  });
  return takeTyped;
}
