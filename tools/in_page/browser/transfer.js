// Writes all the reader's work as one Python script, and reads such a script back.
import { chapters } from "built";
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import * as work from "./work.js";

const HEADER = `"""My answers to the exercises of Splines.

A name that one of a chapter's cells defines is not defined here. To carry on in another
browser, choose this file under "Load my work" on the book's first page.
"""

import numpy as np

import splinelib as sl
from splinelib.exercises import check`;

const MOST_BYTES = 5e6; // about all that a browser will store
const SOLVED = " (solved)";
const SOLVED_EARLIER = " (an earlier version passed)";
const PASSED = " (the version that passed)";
const OTHER = " (another version)";
const HEADING = /^# %% (Exercise \d+\.\d+|Cell [\w-]+ of [\w-]+)( \([a-z ]+\))?[ \t]*$/m;

const exercises = chapters.flatMap((chapter) => chapter.exercises);
const exerciseKeys = new Map(exercises.map((one) => [`Exercise ${one.number}`, work.exerciseKey(one)]));

// Only the exercises' current answers are left to run. Other code is written as comments.
const isRun = (name, remark) => exerciseKeys.has(name) && ![PASSED, OTHER].includes(remark);

// A line of the reader's own that looks like a heading gets one more % sign, and loses it again.
function section(name, remark, code) {
  const text = isRun(name, remark) ? code.trimEnd() : code.trimEnd().replace(/^/gm, "# ");
  return `# %% ${name}${remark}\n${text.replace(/^# (?=%%+ (Exercise|Cell) )/gm, "# %")}`;
}

function codeOf(name, remark, section) {
  const text = section.slice(1).replace(/^# %(?=%%+ (Exercise|Cell) )/gm, "# ");
  return (isRun(name, remark) ? text : text.replace(/^# ?/gm, "")).trimEnd();
}

function sectionsOf([name, key]) {
  const kept = work.load(key);
  const remark = work.isPassing(kept) ? SOLVED : kept.solved ? SOLVED_EARLIER : "";
  const others = work.otherVersions(kept).reverse();
  return [
    ...(kept.code === undefined ? [] : [section(name, remark, kept.code)]),
    ...others.map((code) => section(name, code === kept.passed ? PASSED : OTHER, code)),
  ];
}

export function allSections() {
  const cells = work.keptCells().map(([page, id]) => [`Cell ${id} of ${page}`, work.cellKey(page, id)]);
  return [...exerciseKeys, ...cells].flatMap(sectionsOf);
}

export function download() {
  const script = new Blob([[HEADER, ...allSections()].join("\n\n\n"), "\n"], { type: "text/x-python" });
  html("a", { href: URL.createObjectURL(script), download: "spline_exercises.py" }).click();
}

// Work that is already here stays in its editor. Returns whether `code` was put aside for it.
function merge(key, remark, code) {
  const here = work.load(key);
  const isCurrent = ![PASSED, OTHER].includes(remark);
  const changes = {};
  if (isCurrent && here.code === undefined) changes.code = code;
  if ([SOLVED, SOLVED_EARLIER].includes(remark)) changes.solved = true;
  if ([SOLVED, PASSED].includes(remark)) changes.passed = work.isPassing(here) ? here.passed : code;
  const isAside = !work.isSame(changes.code ?? here.code, code);
  work.save(key, changes, [isAside ? code : null, work.isSame(changes.passed, code) ? here.passed : null]);
  return isCurrent && isAside;
}

// Returns what to tell the reader.
function loadScript(text) {
  const [, ...parts] = text.replace(/\r\n?/g, "\n").split(HEADING);
  if (!parts.length) return "Nothing was loaded: this file has no answers in it. Choose the spline_exercises.py that Download made.";
  const [loaded, aside, unknown, refused] = [new Set(), new Set(), new Set(), new Set()];
  while (parts.length) {
    const [name, remark = "", section] = parts.splice(0, 3);
    const [kind, id, , page] = name.split(" ");
    const key = kind === "Cell" ? work.cellKey(page, id) : exerciseKeys.get(name);
    (key ? loaded : unknown).add(name);
    if (!key) continue;
    if (merge(key, remark, codeOf(name, remark, section))) aside.add(kind === "Cell" ? `a cell of ${page}` : name);
    if (!work.isSaved(key)) refused.add(name);
  }
  const answers = [...loaded].filter((name) => exerciseKeys.has(name)).length;
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  return [
    `Loaded ${count(answers, "exercise")} and ${count(loaded.size - answers, "edited cell")}.`,
    aside.size && `Your code here stays in ${[...aside].join(", ")}; the file's is under "Other versions" there.`,
    unknown.size && `This book has no keyboard ${[...unknown].join(", ")}, so keep the file.`,
    refused.size && "This browser is not keeping your work, so keep the file.",
  ].filter(Boolean).join(" ");
}

async function loadFile(file) {
  if (file.size > MOST_BYTES) return "Nothing was loaded: the file is over 5 MB, too large to be your work.";
  return file.text().then(loadScript, () => "Nothing was loaded: the file could not be read.");
}

const chooser = html("input", { type: "file", hidden: "" });
document.body.append(chooser);

// Asks for a file, loads it, and gives `tell` the outcome in words.
export function chooseAndLoad(tell) {
  chooser.value = ""; // or choosing the same file again would be no change
  chooser.onchange = async () => chooser.files.length && tell(await loadFile(chooser.files[0]));
  chooser.click();
}
