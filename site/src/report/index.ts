// The views of a report. They draw what the module decided, and decide nothing.
import type { Report } from "../../../wasm/js/src/index.ts";
import { h, type Child } from "../ui/dom.ts";
import { checkpointView } from "./checkpoint.ts";
import { checksView, findingsView, notesView } from "./checks.ts";
import { claimsView } from "./claims.ts";
import { eventView } from "./event.ts";
import { ledgerView } from "./ledger.ts";
import type { ReadAround } from "./neighbours.ts";
import { lookUpView, runView } from "./run.ts";
import { scenariosView } from "./scenarios.ts";
import { timelineView } from "./timeline.ts";
import { timestampView } from "./timestamp.ts";
import { verdictView } from "./verdict.ts";
import "./report.css";

export { verdictView };

/** What a page adds to a report, which itself names no file and quotes no payload. */
export interface Extras {
  /** The name of the file that the report is about. */
  subject?: string;
  /** The payload of a proved event, as JSON text. */
  payload?: string;
  readAround?: ReadAround;
}

/** The whole report, top down: the sentence, the claims, the picture, the details. */
export function reportView(report: Report, extras: Extras = {}, ...closing: Child[]): HTMLElement {
  const { ledger, event, checkpoint, certificate, ots } = report;
  return h(
    "article",
    { class: "report", "data-outcome": report.outcome },
    verdictView(report, extras.subject),
    claimsView(report),
    notesView(report),
    ledger && ledgerView(report, ledger, extras.readAround),
    certificate && [findingsView(report), lookUpView(certificate), runView(certificate), timelineView(certificate), scenariosView(certificate)],
    event && eventView(report, event, extras.payload),
    checkpoint && checkpointView(checkpoint),
    ots && timestampView(ots),
    checksView(report),
    closing,
  );
}
