import { h } from "./dom.ts";

/** Shows a hash whole, with its departure from `other` marked. An auditor compares every digit. */
export function hash(value: string, other = value): HTMLElement {
  let shared = 0;
  while (shared < value.length && value[shared] === other[shared]) shared++;
  return h("code", { class: "hash" }, value.slice(0, shared), shared < value.length && h("mark", {}, value.slice(shared)));
}
