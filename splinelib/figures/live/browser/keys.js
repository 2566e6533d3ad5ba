// JupyterLab takes keys for its shortcuts, unless the focused element itself says no. So a control
// says no to each key that it uses, just before JupyterLab looks, and leaves it the rest.

const MOVING_KEYS = /^(Arrow\w+|Home|End|PageUp|PageDown)$/;

function usesKey(control, { key, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return false;
  if (control.matches("[type=range], .live-handle")) return MOVING_KEYS.test(key);
  return !shiftKey && (key === " " || (key === "Enter" && control.matches("button")));
}

function claimKey(event) {
  const control = event.target;
  if (!control.matches?.(".live-figure :is(input, button, .live-handle)")) return;
  control.toggleAttribute("data-lm-suppress-shortcuts", usesKey(control, event));
  // To JupyterLab the cell is in command mode already, so it would leave the focus here.
  if (event.key === "Escape") control.closest(".jp-Cell")?.focus({ preventScroll: true });
  setTimeout(() => control.removeAttribute("data-lm-suppress-shortcuts"));
}

export function claimKeys() {
  addEventListener("keydown", claimKey, { capture: true });
}
