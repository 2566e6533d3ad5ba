// Once a figure is clicked, its frame gets the keys. Pass on those that its controls do not need.
const SLIDE_KEYS = { PageDown: 34, PageUp: 33, " ": 32, Escape: 27, s: 83, f: 70 };
const ARROWS = { ArrowLeft: 37, ArrowRight: 39 };

addEventListener(
  "keydown",
  (event) => {
    const moves = event.target.matches("[type=range], [role=slider]");
    const code = SLIDE_KEYS[event.key] ?? (moves ? undefined : ARROWS[event.key]);
    const presses = event.key === " " && event.target.matches("button, [type=checkbox]") && byKeyboard;
    if (!code || presses || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    parent.postMessage(JSON.stringify({ method: "triggerKey", args: [code] }), "*");
  },
  { capture: true },
);

// Space presses a button only for someone who reached it with Tab.
let byKeyboard = false;
addEventListener("keyup", (event) => (byKeyboard ||= event.key === "Tab"));
addEventListener("pointerdown", () => (byKeyboard = false), { capture: true });
