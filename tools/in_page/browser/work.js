// The reader's work, kept in this browser. For each exercise and each edited cell there is:
//   code      what the editor holds, unless that is the book's own
//   solved    whether it counts towards the reader's progress
//   passed    the last code that passed the check, or null
//   versions  code that a button or a loaded file would otherwise have overwritten
//   undo      the `code` and `solved` that the last reset cleared
//   time      when it was saved

const PREFIX = "splines:";

// What the browser refused to keep, which lasts as long as the page.
const unsaved = new Map();
const listeners = [];

// Firefox gives each file:// page a storage of its own. So there every page also keeps a copy in
// one shared frame, from which it learns of the work done on the other pages.
let copies = {};
const sharedFrame = document.createElement("iframe");
if (location.protocol === "file:") {
  sharedFrame.src = new URL("copies.html", document.currentScript.src);
  sharedFrame.hidden = true;
  document.body.append(sharedFrame);
}

// With the function's name in the key, a renumbered exercise does not inherit another's code.
export const exerciseKey = (exercise) => `${PREFIX}${exercise.number}:${exercise.function}`;
export const cellKey = (page, id) => `${PREFIX}cell:${page}:${id}`;

export const isSame = (code, other) => code?.trimEnd() === other?.trimEnd();
export const isPassing = ({ code, solved, passed }) => solved && passed !== null && isSame(code, passed);

function unlessRefused(read) {
  try {
    return read();
  } catch {
    return null;
  }
}

// The page and the id of each cell for which something is kept.
export function keptCells() {
  const stored = unlessRefused(() => Object.keys(localStorage)) ?? [];
  return [...new Set([...stored, ...Object.keys(copies), ...unsaved.keys()])]
    .filter((key) => key.startsWith(`${PREFIX}cell:`))
    .sort()
    .map((key) => key.split(":").slice(2));
}

export function load(key) {
  const stored = unlessRefused(() => JSON.parse(localStorage.getItem(key)));
  const [newest = {}] = [unsaved.get(key), stored, copies[key]]
    .filter(Boolean)
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
  // Work from before `passed` was kept has only `code` and `solved`.
  const passed = newest.solved ? (newest.code ?? null) : null;
  return { solved: false, passed, versions: [], ...newest };
}

export const isSaved = (key) => !unsaved.has(key);

// Applies `changes`, and adds any code in `alsoKeep` to the versions.
export function save(key, changes, alsoKeep = []) {
  const before = load(key);
  const versions = [...before.versions];
  for (const code of alsoKeep) {
    if (code?.trim() && !versions.some((version) => isSame(version, code))) versions.push(code);
  }
  const time = Math.max(Date.now(), (before.time ?? 0) + 1);
  const work = { ...before, ...changes, versions, time };
  sharedFrame.contentWindow?.postMessage({ key, work }, "*");
  try {
    localStorage.setItem(key, JSON.stringify(work));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, work);
  }
  tellListeners();
}

// Puts other code in the editor. What it held, whichever tab wrote it, becomes a version.
export function replace(key, changes) {
  save(key, changes, [load(key).code]);
}

// The versions that are not in the editor, newest first, but led by the one that passed.
export function otherVersions({ code, passed, versions }) {
  const others = versions.filter((version) => !isSame(version, passed)).reverse();
  return [passed, ...others].filter((version) => version && !isSame(version, code));
}

export const onChange = (listener) => listeners.push(listener);

function tellListeners() {
  for (const listener of listeners) listener();
}

// Another tab may change the work, and so may a later page before the reader comes back to this.
addEventListener("storage", tellListeners);
addEventListener("pageshow", tellListeners);
addEventListener("message", ({ source, data }) => {
  if (!source || source !== sharedFrame.contentWindow) return;
  copies = data;
  tellListeners();
});
