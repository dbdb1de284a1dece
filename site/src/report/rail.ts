import { h, type Child } from "../ui/dom.ts";
import { icon, type Tone } from "../ui/status.ts";
import "./rail.css";

/** Stops joined by a line: a series of records, or a proof's way from a digest to a root. */
export function rail(...stops: Child[]): HTMLElement {
  return h("ol", { class: "rail" }, stops);
}

/** A stop that was checked has a tone. One without is a value on the way. */
export function stop(tone: Tone | undefined, title: Child, ...content: Child[]): HTMLElement {
  return h(
    "li",
    { class: tone ?? "neutral" },
    h("span", { class: "marker" }, tone && icon(tone)),
    h("div", { class: "stack" }, h("p", { class: "row" }, title), content),
  );
}
