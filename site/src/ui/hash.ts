import { h } from "./dom.ts";

/** Shows a hash whole, since an auditor compares every digit. It is marked if it should equal `other` and does not. */
export function hash(value: string, other = value): HTMLElement {
  return h("code", { class: "hash" }, value === other ? value : h("mark", {}, value));
}
