import "../styles/index.css";
import { button, h } from "../ui/dom.ts";
import { loadArgus } from "../ui/module.ts";
import { check } from "./check.ts";
import { EvidencePanel, type Change } from "./evidence.ts";
import { noVerdict, ResultsPanel, type ShowProgress } from "./results.ts";
import { plan } from "./task.ts";
import { TrustPanel } from "./trust.ts";
import "./verifier.css";

/** Long enough that a half-typed hash is not answered with an error. */
const TYPING_PAUSE_MS = 400;

const loading = loadArgus();
const results = new ResultsPanel();
const evidence = new EvidencePanel(restart);
const trust = new TrustPanel(({ endpoint, control }) => {
  if (endpoint) awaitEndpoint();
  else restart(["text", "lines", "number"].includes(control) ? "typed" : "set");
});
let current = new AbortController();

/** Withdraws the verdicts and the work in progress. It reports whether there is any evidence to check. */
function withdraw(): boolean {
  current.abort();
  current = new AbortController();
  results.replace();
  return evidence.read().files.length > 0;
}

function restart(change: Change): void {
  if (!withdraw()) return;
  const { signal } = current;
  const progress = results.showProgress(cancel);
  const start = (): void => {
    checkAll(change, progress, signal).catch((error: unknown) => {
      if (!signal.aborted) results.show([noVerdict("", error)]);
    });
  };
  setTimeout(start, change === "typed" ? TYPING_PAUSE_MS : 0);
}

async function checkAll(change: Change, progress: ShowProgress, signal: AbortSignal): Promise<void> {
  const argus = await loading;
  const { kinds, tasks } = await plan(argus, evidence.read(), trust.read(), signal);
  signal.throwIfAborted();
  evidence.label(kinds);
  if (change === "brought") {
    trust.unfold([...kinds.values()]);
    results.bringIntoView();
  }
  const found = [];
  for (const task of tasks) {
    const total = task.inputs.reduce((sum, file) => sum + file.size, 0);
    const onProgress = (bytesRead: number): void => progress(`Checking ${task.subject.name}`, bytesRead, total);
    onProgress(0);
    found.push(await check(argus, task, { signal, onProgress }));
  }
  signal.throwIfAborted();
  results.show(found);
  if (change === "brought") results.bringIntoView();
}

function again(): void {
  restart("set");
}

function cancel(): void {
  current.abort();
  results.show([noVerdict("", "You cancelled the check.", h("p", {}, button("Check again", again)))]);
}

function awaitEndpoint(): void {
  if (!withdraw()) return;
  const go = button("Connect and verify", again, { class: "primary" });
  results.replace(h("div", { class: "card stack" }, h("p", {}, "An endpoint is contacted only once you say that its address is complete."), h("p", {}, go)));
}

loading.then(
  () => performance.mark("ready"),
  (error: unknown) => results.show([noVerdict("", error, h("p", {}, "This page needs Chrome or Edge 111, Firefox 121, Safari 16.4, or later."))]),
);

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll<HTMLDetailsElement>("details.printed-open")) details.open = true;
});
