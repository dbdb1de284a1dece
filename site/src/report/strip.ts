import type { CheckpointReport, LedgerReport, Span } from "../../../wasm/js/src/index.ts";
import { h, svg, type Child } from "../ui/dom.ts";
import { number } from "../ui/format.ts";

/** Up to this many events, each is a numbered cell. */
const MAX_CELLS = 16;

/** The share of the strip that stands for events whose number is not known. */
const OPEN_END = 0.2;

/** A ledger as a bar: its runs and breaks in proportion, and below it what is vouched for from outside. */
export function stripView(ledger: LedgerReport, spans: Span[], checkpoint?: CheckpointReport): HTMLElement {
  const events = spans.reduce((sum, span) => sum + span.events, 0);
  const cutOff = spans.at(-1)?.kind === "truncated";
  const unread = !cutOff && (ledger.map ? ledger.map_truncated === true : !ledger.valid);
  const known = events === 0 ? 0 : cutOff || unread ? 1 - OPEN_END : 1;
  const at = (count: number): string => `${(100 * known * count) / Math.max(events, 1)}%`;

  const inCells = events <= MAX_CELLS;
  const [runs, cells, marks]: [SVGElement[], Child[], SVGElement[]] = [[], [], []];
  let before = 0;
  for (const span of spans) {
    const look = span.kind !== "sound" ? "broken" : span === spans[0] ? "sound" : "adrift";
    runs.push(svg("rect", { class: look, x: at(before), width: at(span.events), height: "100%" }));
    // Among a million events a break has no width, so it also gets a line.
    if (look === "broken" && (!inCells || span.events === 0)) marks.push(vertical("break", at(before + span.events / 2)));
    for (let i = 0; inCells && i < span.events; i++) {
      cells.push(vertical("gap", at(before + i + 1)), svg("text", { x: at(before + i + 0.5), y: "50%" }, cellLabel(span, i)));
    }
    before += span.events;
  }
  const end = (cutOff || unread) && svg("rect", { class: cutOff ? "lost" : "unread", x: `${100 * known}%`, width: `${100 * (1 - known)}%`, height: "100%" });

  const first = ledger.sound?.first_sequence ?? 1;
  const bracket = (name: string, through = 0): Child =>
    through > 0 && [
      svg("svg", { class: "bracket", "aria-hidden": "true" }, svg("rect", { width: at(through - first + 1), height: "100%" })),
      h("p", { class: "small vouched" }, `${name} through event ${number(through)}`),
    ];
  return h(
    "figure",
    { class: "strip" },
    svg("svg", { class: "bar", "aria-hidden": "true" }, runs, cells, end, marks),
    bracket("Anchored", ledger.anchored_through),
    bracket("Timestamped", checkpoint?.timestamp && checkpoint.size),
    legend([...runs, ...(end ? [end] : [])], !ledger.valid),
  );
}

function cellLabel({ first_sequence: first, last_sequence: last = 0, events }: Span, i: number): string {
  const consecutive = first !== undefined && last - first + 1 === events;
  return consecutive && last < 1000 ? String(first + i) : "";
}

function vertical(look: string, x: string): SVGElement {
  return svg("line", { class: look, x1: x, x2: x, y1: "0", y2: "100%" });
}

const meanings = {
  sound: "Sound",
  broken: "Break",
  adrift: "Consistent, but cut off by a break",
  lost: "Missing from the file",
  unread: "Not checked past this point",
};

function legend(drawn: SVGElement[], broken: boolean): Child {
  const used = Object.entries(meanings).filter(([look]) => drawn.some((shape) => shape.classList.contains(look)));
  const swatch = (look: string): SVGElement => svg("svg", { "aria-hidden": "true" }, svg("rect", { class: look, width: "100%", height: "100%" }));
  return broken && h("figcaption", { class: "row small muted" }, used.map(([look, meaning]) => h("span", {}, swatch(look), meaning)));
}
