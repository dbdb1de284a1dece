import { h, type Child } from "../ui/dom.ts";

export function section(title: string, ...content: Child[]): HTMLElement {
  return h("section", { class: "stack report-section" }, h("h3", { class: "eyebrow" }, title), content);
}
