// Draws the log as a chain of editable events, and a verdict over it.

import { button, fill, h, type Child } from "../ui/dom.ts";
import { status, type Tone } from "../ui/status.ts";
import type { EventText } from "./log.ts";

/** How one event stands. */
export interface Standing {
  tone: Tone;
  word: string;
  /** Why the check stopped here. */
  finding?: Child;
}

type Member = keyof EventText;

/** In the order shown. A member without a caption speaks for itself. */
const members: [Member, caption?: string][] = [
  ["sequence", "seq"],
  ["event_type"],
  ["actor"],
  ["timestamp"],
  ["payload"],
  ["event_id", "id"],
  ["prev_hash", "prev"],
  ["event_hash", "hash"],
  ["signature", "sig"],
];

/** How long the walk lingers on each event. */
const STEP_MS = 35;

/** One position in the chain: its card, and its dot in the overview. */
class Row {
  readonly item: HTMLLIElement;
  readonly glance: HTMLLIElement;
  private readonly shortcut: HTMLButtonElement;
  private readonly pulses: Animation[];
  private readonly status = h("span", { class: "status" });
  private readonly finding = h("div", { class: "finding notice", hidden: true });
  private readonly editors = new Map<Member, HTMLInputElement | HTMLTextAreaElement>();
  private readonly labels: HTMLLabelElement[];

  constructor(
    private readonly position: number,
    onEdit: (position: number, change: Partial<EventText>) => void,
  ) {
    this.labels = members.map(([member, caption]) => {
      const attributes = { "aria-label": `${member} of event ${position}`, spellcheck: "false", autocomplete: "off", autocapitalize: "off" };
      const editor = member === "payload" ? h("textarea", { ...attributes, rows: 1 }) : h("input", attributes);
      editor.addEventListener("input", () => onEdit(position, { [member]: editor.value }));
      this.editors.set(member, editor);
      return h("label", { class: member }, caption && h("span", { "aria-hidden": "true" }, caption), editor);
    });
    const fields = h("div", { class: "members" }, this.labels.slice(0, 4), this.status, this.labels.slice(4));
    const dot = h("span", { class: "dot", "aria-hidden": "true" }, String(position));
    this.shortcut = button(String(position), () => this.reveal(), { class: "dot" });
    const timing = { duration: 6 * STEP_MS, delay: position * STEP_MS };
    this.pulses = [dot, this.shortcut].map((target) => new Animation(new KeyframeEffect(target, { scale: [1, 1.35, 1] }, timing)));
    this.item = h("li", {}, dot, h("div", { class: "event" }, fields, this.finding));
    this.glance = h("li", {}, this.shortcut);
  }

  /** Fills the editors, marking what differs from the honest event. With no event, the position stands empty. */
  show(event: EventText | undefined, honest: EventText | undefined): void {
    for (const label of this.labels) label.hidden = !event;
    if (!event) return;
    for (const [member, editor] of this.editors) {
      if (editor.value !== event[member]) editor.value = event[member];
      editor.classList.toggle("altered", event[member] !== honest?.[member]);
    }
  }

  judge(standing: Standing | undefined): void {
    this.item.hidden = this.glance.hidden = !standing;
    if (!standing) return;
    const { tone, word, finding } = standing;
    this.finding.hidden = !finding;
    fill(this.finding, finding);
    if (tone === this.item.className && word === this.status.textContent) return;
    this.item.className = this.glance.className = tone;
    this.status.replaceChildren(...status(tone, word).childNodes);
    this.shortcut.setAttribute("aria-label", `Event ${this.position}: ${word}`);
  }

  /** Swells the dots when the walk gets here. */
  pulse(): void {
    for (const pulse of this.pulses) {
      pulse.currentTime = 0;
      pulse.play();
    }
  }

  reveal(): void {
    this.item.scrollIntoView({ block: "center", behavior: wantsMotion() ? "smooth" : "auto" });
  }
}

export class ChainView {
  private readonly rows: Row[];

  constructor(
    list: HTMLElement,
    overview: HTMLElement,
    private readonly honest: EventText[],
    onEdit: (position: number, change: Partial<EventText>) => void,
  ) {
    this.rows = honest.map((_, i) => new Row(i + 1, onEdit));
    fill(list, this.rows.map((row) => row.item));
    fill(overview, this.rows.map((row) => row.glance));
  }

  /** Shows the events as they stand, walking along them up to the first break. */
  show(events: EventText[], standing: (position: number) => Standing | undefined): void {
    let walking = wantsMotion();
    this.rows.forEach((row, i) => {
      const event = events[i];
      const verdict = standing(i + 1);
      row.show(event, this.honest.find(({ event_id }) => event_id === event?.event_id) ?? this.honest[i]);
      row.judge(verdict);
      if (walking) row.pulse();
      walking &&= verdict?.tone === "proved";
    });
  }

  reveal(position: number): void {
    this.rows[position - 1]?.reveal();
  }
}

function wantsMotion(): boolean {
  return !matchMedia("(prefers-reduced-motion: reduce)").matches;
}
