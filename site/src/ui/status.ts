import { h, svg } from "./dom.ts";
import { capitalised } from "./format.ts";

/** Also a class name, which sets --tone and --tone-wash for an element and all inside it. */
export type Tone = "proved" | "unproved" | "refuted" | "neutral";

// The outlines differ too, so that a tone survives a grey printout.
const shapes: Record<Tone, string> = {
  proved: "M10 1.75a8.25 8.25 0 1 0 0 16.5a8.25 8.25 0 0 0 0-16.5ZM6.3 10.3l2.6 2.6l4.8-5.4",
  unproved: "M10 1.2 18.8 10 10 18.8 1.2 10ZM7.9 8.2a2.1 2.1 0 1 1 2.1 2.1v.7M10 13.6v.1",
  refuted: "M6.6 1.75h6.8l4.85 4.85v6.8l-4.85 4.85H6.6L1.75 13.4V6.6ZM7 7l6 6M13 7l-6 6",
  neutral: "M10 1.75a8.25 8.25 0 1 0 0 16.5a8.25 8.25 0 0 0 0-16.5ZM6.5 10h7",
};

export function icon(tone: Tone): SVGSVGElement {
  return svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: shapes[tone] }));
}

/** A status as icon, word and colour. */
export function status(tone: Tone, word: string): HTMLElement {
  return h("span", { class: `status ${tone}` }, icon(tone), capitalised(word));
}
