import type { Outcome } from "../../../wasm/js/src/index.ts";
import { outcomeTones } from "../report/tones.ts";
import { noVerdictView, outcomeNames } from "../report/verdict.ts";
import { button, byId, fill, h, type Child } from "../ui/dom.ts";
import { sentence, size } from "../ui/format.ts";
import { status } from "../ui/status.ts";

/** As in verifier.css. */
const sideBySide = matchMedia("(min-width: 58rem)");

export interface Result {
  subject: string;
  /** Missing when no verdict was reached. */
  outcome?: Outcome;
  sentence: string;
  view: HTMLElement;
}

export type ShowProgress = (doing: string, bytesRead: number, total: number) => void;

export function reasonOf(thrown: unknown): string {
  return sentence(thrown instanceof Error ? thrown.message : String(thrown));
}

export function noVerdict(subject: string, reason: unknown, ...actions: Child[]): Result {
  const text = reasonOf(reason);
  return { subject, sentence: text, view: noVerdictView(text, subject, actions) };
}

/** The side of the page that shows progress, then verdicts. */
export class ResultsPanel {
  private readonly element = byId("results", HTMLElement);
  private readonly announcement = byId("announcement", HTMLElement);

  /** Removes every verdict. With nothing to put in their place, the guide returns. */
  replace(...content: Child[]): void {
    // The button that was pressed is about to go, and would take the keyboard's place with it.
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, content);
    if (hadFocus) goTo(this.element);
    fill(this.announcement);
    byId("guide", HTMLElement).hidden = content.length > 0;
  }

  show(results: Result[]): void {
    this.replace(results.length > 1 && overview(results), results.map((result) => result.view));
    fill(this.announcement, results.map((result) => `${result.subject}: ${nameOf(result)}. ${result.sentence} `));
  }

  /** Scrolls here, on a screen so narrow that the results lie below the inputs. */
  bringIntoView(): void {
    if (!sideBySide.matches) this.element.scrollIntoView();
  }

  /** Shows a progress bar, and returns the function that moves it. */
  showProgress(onCancel: () => void): ShowProgress {
    const [title, amount] = [h("h2", { id: "progress-title" }, "Reading the files"), h("p", { class: "small muted" })];
    const bar = h("progress", { "aria-labelledby": "progress-title" });
    this.replace(h("div", { class: "card stack progress" }, title, bar, h("div", { class: "row spread" }, amount, button("Cancel", onCancel))));
    return (doing, bytesRead, total) => {
      fill(title, doing);
      // Once all is read, what remains is waiting for a chain, which has no measure.
      const measured = bytesRead < total;
      fill(amount, measured && `${size(bytesRead)} of ${size(total)}`);
      if (measured) bar.value = bytesRead / total;
      else bar.removeAttribute("value");
    };
  }
}

function nameOf({ outcome }: Result): string {
  return outcome ? outcomeNames[outcome] : "No verdict";
}

// Without it, one pass at the top could hide a failure further down.
function overview(results: Result[]): HTMLElement {
  const passed = results.filter((result) => result.outcome === "verified").length;
  const line = (result: Result): HTMLElement =>
    h(
      "li",
      {},
      status(result.outcome ? outcomeTones[result.outcome] : "neutral", nameOf(result)),
      h("div", {}, h("bdi", {}, result.subject), " ", button("Show", () => goTo(result.view), { class: "quiet", "aria-label": `Show the report on ${result.subject}` })),
    );
  return h("div", { class: "card stack tally" }, h("h2", {}, `${passed} of ${results.length} verified`), h("ul", { class: "statements" }, results.map(line)));
}

function goTo(element: HTMLElement): void {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
}
