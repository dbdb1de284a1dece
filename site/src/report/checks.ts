import type { Check, Report } from "../../../wasm/js/src/index.ts";
import { h, type Child } from "../ui/dom.ts";
import { count } from "../ui/format.ts";
import { disclosure, inBatches, printedOpen } from "../ui/lists.ts";
import { status } from "../ui/status.ts";
import { prose } from "./prose.ts";
import { section } from "./section.ts";
import { checkTones } from "./tones.ts";

/** The contradictions alone. One can fail the verdict while every claim stands. */
export function findingsView({ checks }: Report): Child {
  const mismatches = checks.filter((check) => check.status === "mismatch");
  return mismatches.length > 0 && section("What does not match", checkList(mismatches, 5));
}

export function notesView({ notes = [] }: Report): Child {
  return notes.length > 0 && section("Notes", remarks(notes));
}

export function checksView({ checks, not_anchored: notAnchored = [], certificate }: Report): Child {
  const notCovered = certificate?.not_covered ?? [];
  const members = h("p", { class: "small muted remainder" }, "These members could differ without failing a check: ", h("code", {}, notCovered.join(", ")));
  const made = printedOpen(disclosure(`${count(checks.length, "check")} made`, checkList(checks, 50)));
  const uncovered = printedOpen(disclosure("What no record covers", remarks(notAnchored), members));
  return checks.length > 0 && section("Details", h("div", {}, made, notCovered.length > 0 && uncovered));
}

function remarks(texts: string[]): HTMLElement {
  return inBatches(h("ul", { class: "remarks" }), texts, (text) => h("li", {}, prose(text)));
}

function checkList(checks: Check[], first: number): HTMLElement {
  return inBatches(h("ul", { class: "statements" }), checks, checkView, first);
}

function checkView(check: Check): HTMLElement {
  return h(
    "li",
    {},
    status(checkTones[check.status], check.status),
    h(
      "div",
      {},
      h("p", { class: "statement" }, h("strong", {}, check.name), h("code", { class: "muted" }, check.code)),
      h("p", { class: "muted" }, prose(check.detail)),
    ),
  );
}
