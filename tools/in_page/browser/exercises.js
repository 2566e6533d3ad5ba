// Sets up a chapter's page: its exercises, and the cells that the reader may edit.
import { chapters } from "built";
import { explainNeeds, setUpCell } from "./cell.js";
import { setUpExercise } from "./exercise.js";
import * as work from "./work.js";

const exercises = chapters.flatMap((chapter) => chapter.exercises);

// tools/in_page/__init__.py has marked the stubs, and left an offer in each other visible cell.
function describe(element) {
  const original = element.querySelector(".cell_input pre").textContent.trimEnd();
  if (element.matches(".exercise-stub")) {
    const exercise = exercises.find(({ number }) => original.includes(`check("${number}"`));
    return { element, original, exercise, key: work.exerciseKey(exercise) };
  }
  const offer = element.querySelector(".cell-offer");
  const key = offer?.dataset.cell && work.cellKey(offer.dataset.page, offer.dataset.cell);
  return { element, original, offer, key };
}

const cells = [...document.querySelectorAll("article .cell:has(.cell_input pre)")].map(describe);
const ownCode = ({ key }) => (key ? work.load(key).code : undefined);

cells.forEach((cell, index) => {
  const above = cells.slice(0, index);
  const earlier = {
    codes: () => above.map((other) => ownCode(other) ?? other.original),
    areChanged: () => above.some((other) => other.offer && ownCode(other) !== undefined),
  };
  if (cell.exercise) setUpExercise(cell, earlier);
  else if (cell.key) setUpCell(cell, earlier, index + 1);
  else if (cell.offer) explainNeeds(cell.offer);
});
