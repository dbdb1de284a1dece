import type { CertificateReport, Kind, Outcome, Report } from "../../../wasm/js/src/index.ts";
import { h, type Child } from "../ui/dom.ts";
import { icon, type Tone } from "../ui/status.ts";
import { prose } from "./prose.ts";
import { outcomeTones } from "./tones.ts";

export const outcomeNames: Record<Outcome, string> = { verified: "Verified", mismatch: "Not verified", inconclusive: "Inconclusive" };

export const kindNames: Record<Kind, string> = {
  ledger: "Ledger",
  event: "Event proof",
  certificate: "Certificate",
  reveal: "Reveal",
  ots: "Timestamp",
  evidence: "Chain evidence",
  checkpoint: "Checkpoint",
  trust: "Not evidence",
  empty: "Empty",
  unknown: "Other file",
};

export function verdictView(report: Report, subject?: string): HTMLElement {
  const about = [kindNames[report.kind], subject && [" · ", h("bdi", {}, subject)]];
  return banner(outcomeTones[report.outcome], outcomeNames[report.outcome], about, [
    h("p", { class: "summary" }, prose(report.summary)),
    report.certificate && runTags(report.certificate),
  ]);
}

/** Stands where a report would, when the evidence is neither verified nor refuted. */
export function noVerdictView(reason: string, subject?: string, ...actions: Child[]): HTMLElement {
  return h(
    "article",
    { class: "report", "data-outcome": "none" },
    banner("neutral", "No verdict", subject && h("bdi", {}, subject), [h("p", { class: "summary" }, reason), actions]),
  );
}

function banner(tone: Tone, headline: string, about: Child, content: Child): HTMLElement {
  return h(
    "div",
    { class: `verdict ${tone}` },
    icon(tone),
    h("div", { class: "stack" }, h("h2", {}, h("span", { class: "headline" }, headline), " ", h("span", { class: "about" }, about)), content),
  );
}

// An authentic failure verifies too, so the run's own result stands beside the verdict.
function runTags({ run, timeline }: CertificateReport): HTMLElement {
  const anchoredTone = run.outcome === "passed" ? "proved" : "refuted";
  return h(
    "p",
    { class: "row" },
    run.anchored
      ? h("span", { class: `tag ${anchoredTone}` }, `Result of the run: ${run.outcome}`)
      : h("span", { class: "tag neutral" }, `Result claimed, not confirmed: ${run.outcome}`),
    timeline.some((record) => record.test_network) && h("span", { class: "tag unproved" }, "Test network"),
  );
}
