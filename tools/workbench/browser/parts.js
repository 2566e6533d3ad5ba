// Puts the form in the page, and finds its parts.
import { html } from "../../../splinelib/figures/live/browser/dom.js";
import FORM from "./form.html" with { type: "text" };
import STYLE from "./workbench.css" with { type: "text" };

export const root = document.querySelector(".workbench");
root.innerHTML = FORM;
document.head.append(html("style", {}, STYLE));

export const part = (name) => document.getElementById(`workbench-${name}`);

export function setOptions(select, pairs) {
  select.replaceChildren(...pairs.map(([value, label]) => html("option", { value }, label)));
}

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
