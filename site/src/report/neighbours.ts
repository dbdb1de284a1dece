import type { Span } from "../../../wasm/js/src/index.ts";
import { fill, h, type Child } from "../ui/dom.ts";
import { number, sentence } from "../ui/format.ts";
import { hash } from "../ui/hash.ts";
import { disclosure, facts } from "../ui/lists.ts";

/** One line of a ledger, as the module reads it out. */
export type ShownLine = { line: number; cut?: boolean } & (
  | { error: string; text: string }
  | Record<"sequence" | "event_id" | "timestamp" | "event_type" | "actor" | "payload" | "prev_hash" | "event_hash" | "computed_hash", string>
);

/** Fetches the lines before and after a break. */
export type ReadAround = (span: Span) => Promise<ShownLine[]>;

/** Returns at once, and fills itself when the lines have been read. */
export function neighboursView(span: Span, readAround: ReadAround): HTMLElement {
  const view = h("div", { class: "neighbours", role: "group", "aria-label": "The events around the break", tabindex: -1 });
  fill(view, h("p", { class: "muted" }, "Finding the events around it…"));
  readAround(span).then(
    (lines) => fill(view, lines.map((line) => lineView(line, line.line === span.line))),
    () => fill(view, h("p", { class: "muted" }, "The file could not be read again to show its events.")),
  );
  return view;
}

function lineView(shown: ShownLine, broken: boolean): HTMLElement {
  const more = shown.cut && "…";
  const [heading, content]: [Child, Child] =
    "error" in shown
      ? [[h("strong", {}, `Line ${number(shown.line)}`), h("span", {}, sentence(shown.error))], h("pre", {}, shown.text, more)]
      : [
          [h("strong", {}, `Event ${shown.sequence}`), h("span", {}, shown.event_type, h("span", { class: "muted" }, " by ", shown.actor)), h("code", { class: "muted" }, shown.timestamp)],
          facts({
            Payload: h("code", {}, shown.payload, more),
            "Links to": hash(shown.prev_hash),
            "Stored hash": hash(shown.event_hash, shown.computed_hash),
            "Content gives": shown.computed_hash !== shown.event_hash && hash(shown.computed_hash),
          }),
        ];
  const details = disclosure(h("span", { class: "heading" }, heading, broken && h("span", { class: "visually-hidden" }, "the break")), content);
  details.open = broken;
  details.className = broken ? "refuted" : "printed-open";
  return details;
}
