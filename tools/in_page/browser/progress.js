// Adds the reader's progress through the keyboard exercises, by chapter, to the landing page.
import { chapters } from "built";
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import { allSections, chooseAndLoad, download } from "./transfer.js";
import * as work from "./work.js";

const everyExercise = chapters.flatMap(({ exercises }) => exercises);
const isSolved = (exercise) => work.load(work.exerciseKey(exercise)).solved;

// The link leads to the chapter's first unsolved exercise.
function chapterRow({ page, title, exercises }) {
  const { number } = exercises.find((exercise) => !isSolved(exercise)) ?? exercises[0];
  const href = `${page}#exercise-${number.replace(".", "-")}`;
  const solved = exercises.filter(isSolved).length;
  return html(
    "li",
    {},
    html("a", { href }, `${number.split(".")[0]}. ${title}`),
    html("progress", { max: exercises.length, value: solved, "aria-hidden": "true" }),
    html("span", {}, `${solved} of ${exercises.length}`),
  );
}

const summary = html("p");
const list = html("ul");
const downloadButton = html("button", { type: "button" }, "Download my work");
downloadButton.addEventListener("click", download);
const loadButton = html("button", { type: "button" }, "Load my work");
const outcome = html("p", { role: "status" });
loadButton.addEventListener("click", () => chooseAndLoad((text) => (outcome.textContent = text)));

function refresh() {
  const solved = everyExercise.filter(isSolved).length;
  summary.textContent = `You have solved ${solved} of the ${everyExercise.length} keyboard exercises. Your work is kept in this browser, and sent nowhere. To move it to another, download it here and load it there.`;
  list.replaceChildren(...chapters.map(chapterRow));
  downloadButton.hidden = !allSections().length;
}

refresh();
work.onChange(refresh);
const parts = [html("h2", {}, "Your progress"), summary, list, downloadButton, " ", loadButton, outcome];
const section = html("section", { id: "your-progress", class: "exercise-progress" }, ...parts);
document.querySelector("article > section").append(section);
