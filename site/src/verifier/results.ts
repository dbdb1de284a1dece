import type { ArgusReport } from "../../../wasm/js/src/index.ts";
import { runsOf, toneOf } from "../report/tones.ts";
import { noVerdictView } from "../report/verdict.ts";
import { button, byId, fill, goTo, h, singleButton, type Child } from "../ui/dom.ts";
import { count, number, size } from "../ui/format.ts";
import { icon, type Tone } from "../ui/status.ts";
import { PinnedVerdict } from "./pinned.ts";

/** As in verifier.css. */
const sideBySide = matchMedia("(min-width: 58rem)");

export interface Result {
  subject: string;
  /** Missing when no verdict was reached. */
  report?: ArgusReport;
  /** What kept a verdict from being reached. */
  error?: unknown;
  sentence: string;
  view: HTMLElement;
}

/** Drawing every step would take a tenth of the time from the Workers. */
const PROGRESS_PAUSE_MS = 200;

/** The card that shows a check in progress. */
export interface Progress {
  advance: (doing: string, bytesRead: number, total: number) => void;
  /** Says what is being waited for, or nothing. */
  waitFor: (what: Child) => void;
}

export function noVerdict(subject: string, sentence: string, ...actions: Child[]): Result {
  return { subject, sentence, view: noVerdictView(sentence, subject, actions) };
}

/** The side of the page that shows progress, then verdicts. */
export class ResultsPanel {
  private readonly element = byId("results", HTMLElement);
  private readonly announcement = byId("announcement", HTMLElement);
  private readonly pinned = new PinnedVerdict();

  /** Removes every verdict. The guide returns. */
  clear(): void {
    this.replace();
    this.pinned.hide();
  }

  /** Shows the results, between what `preface` and `closing` have to say of them all. */
  show(results: Result[], preface?: Child, closing?: Child): void {
    const [first] = results;
    const several = results.length > 1 ? overview(results) : undefined;
    this.replace(preface, several, results.map((result) => result.view), closing);
    fill(
      this.announcement,
      results.map((result) => `${result.subject && `${result.subject}: `}${headlineOf(result)}. ${result.sentence} `),
    );
    if (several) this.pin(several, worstTone(results), tally(results));
    else if (first) this.pin(first.view, resultTone(first), headlineOf(first), first.sentence);
  }

  /** Shows a card in place of any verdict, until the auditor has done what it asks. */
  ask(title: string, ...content: Child[]): void {
    const card = h("div", { class: "card stack" }, h("h2", {}, title), content);
    this.replace(card);
    fill(this.announcement, title);
    this.pin(card, "neutral", title);
  }

  /** Scrolls here, on a screen so narrow that the results lie below the inputs. */
  bringIntoView(): void {
    if (!sideBySide.matches) this.element.scrollIntoView();
  }

  showProgress(onCancel: () => void): Progress {
    const title = h("h2", { id: "progress-title" }, "Reading the files");
    const amount = h("p", { class: "small muted" });
    const bar = h("progress", { "aria-labelledby": "progress-title" });
    const waiting = h("div", { class: "stack waiting", role: "status" });
    const cancel = singleButton("Cancel", onCancel);
    const card = h("div", { class: "card stack progress" }, title, bar, waiting, h("div", { class: "row spread" }, amount, cancel));
    this.replace(card);
    this.pin(card, "neutral", "Checking…");
    let drawn = -Infinity;
    return {
      advance(doing, bytesRead, total) {
        // Once all is read, what remains is waiting for a chain, which has no measure.
        const measured = bytesRead < total;
        if (measured && performance.now() - drawn < PROGRESS_PAUSE_MS) return;
        drawn = performance.now();
        fill(title, doing);
        fill(amount, measured && `${size(bytesRead)} of ${size(total)}`);
        if (measured) bar.value = bytesRead / total;
        else bar.removeAttribute("value");
      },
      waitFor: (what) => fill(waiting, what),
    };
  }

  private replace(...content: Child[]): void {
    // The button that was pressed is about to go, and would take the keyboard's place with it.
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, content);
    if (hadFocus) goTo(this.element);
    fill(this.announcement);
    byId("guide", HTMLElement).hidden = this.element.childElementCount > 0;
  }

  private pin(view: HTMLElement, tone: Tone, headline: string, sentence?: string): void {
    this.pinned.show(view.querySelector("h2") ?? view, tone, headline, sentence);
  }
}

function headlineOf({ report }: Result): string {
  return report?.headline ?? "No verdict";
}

function resultTone({ report }: Result): Tone {
  return report ? toneOf(report) : "neutral";
}

function worstTone(results: Result[]): Tone {
  const worstFirst: Tone[] = ["refuted", "unproved", "neutral"];
  return worstFirst.find((tone) => results.some((result) => resultTone(result) === tone)) ?? "proved";
}

/** "3 results: 1 not verified, 2 verified. 1 run did not pass". */
function tally(results: Result[]): string {
  const reports = results.flatMap(({ report }) => report ?? []);
  const among = (test: (report: ArgusReport) => boolean): number => reports.filter(test).length;
  const counts = {
    "not verified": among(({ outcome }) => outcome === "mismatch"),
    inconclusive: among(({ outcome }) => outcome === "inconclusive"),
    "with no verdict": results.length - reports.length,
    "only consistent": among(({ verified, vouched }) => verified && !vouched),
    verified: among(({ vouched }) => vouched),
  };
  const failedRuns = new Set(reports.flatMap(runsOf).filter(({ outcome }) => outcome !== "passed").map(({ id }) => id)).size;
  const listed = Object.entries(counts).flatMap(([name, n]) => (n > 0 ? `${number(n)} ${name}` : []));
  return `${count(results.length, "result")}: ${listed.join(", ")}${failedRuns > 0 ? `. ${count(failedRuns, "run")} did not pass` : ""}`;
}

// Without it, one pass at the top could hide a failure further down.
function overview(results: Result[]): HTMLElement {
  const line = (result: Result): HTMLElement =>
    h(
      "li",
      { class: resultTone(result) },
      icon(resultTone(result)),
      h("p", {}, h("bdi", {}, result.subject), ": ", h("strong", {}, headlineOf(result))),
      button("Show", () => goTo(result.view, "start"), { class: "quiet", "aria-label": `Show the report on ${result.subject}` }),
    );
  return h(
    "div",
    { class: "card stack tally", "data-tone": worstTone(results) },
    h("h2", {}, tally(results)),
    h("ul", {}, results.map(line)),
  );
}
