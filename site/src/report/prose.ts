import { h, type Child } from "../ui/dom.ts";
import { sentence } from "../ui/format.ts";

/** A flag, or a hash or address with whatever labels it. */
const literal = /(\B--[a-z][a-z-]+|\b(?:\w+:)?(?:0x)?[0-9a-fA-F]{40,}\b)/;

/** Sets a clause from a report as a sentence, with what is to be typed or compared in code type. */
export function prose(clause: string): Child {
  return sentence(clause)
    .split(literal)
    .map((part, i) => (i % 2 === 0 ? part : h("code", { class: part.startsWith("--") && "flag" }, part)));
}
