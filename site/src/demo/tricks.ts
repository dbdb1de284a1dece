import { button, byId, fill } from "../ui/dom.ts";

/** A forgery that takes one click. */
export interface Trick {
  label: string;
  /** What the forger did, and what to look at next. */
  story: string;
}

/** Offers the tricks of one panel, followed by `reset`, which starts out as the one in force. */
export class TrickBar<T extends Trick> {
  private readonly buttons: Map<T, HTMLButtonElement>;
  private readonly story: HTMLElement;

  constructor(panel: string, tricks: T[], reset: T, play: (trick: T) => void) {
    const offer = (trick: T): HTMLButtonElement => {
      const onClick = (): void => {
        this.mark(trick);
        play(trick);
      };
      return button(trick.label, onClick, trick === reset ? { class: "quiet" } : { "aria-pressed": "false" });
    };
    this.buttons = new Map(tricks.map((trick) => [trick, offer(trick)]));
    this.story = byId(`${panel}-story`, HTMLElement);
    fill(byId(`${panel}-tricks`, HTMLElement), [...this.buttons.values()], offer(reset));
    this.mark(reset);
  }

  /** Tells the story of what is now shown, which need not be one of the bar's own tricks. */
  mark(shown: Pick<Trick, "story">): void {
    for (const [trick, element] of this.buttons) element.setAttribute("aria-pressed", String(trick === shown));
    if (this.story.textContent !== shown.story) fill(this.story, shown.story);
  }
}
