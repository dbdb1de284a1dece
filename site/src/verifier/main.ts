import "../styles/index.css";
import { ArgusError } from "../../../wasm/js/src/index.ts";
import { byId, fill, h, singleButton, type Child } from "../ui/dom.ts";
import { DOWNLOAD } from "../ui/download.ts";
import { handedOver } from "../ui/handover.ts";
import { unfoldForPrint } from "../ui/lists.ts";
import { loadArgus } from "../ui/module.ts";
import { Check } from "./check.ts";
import { Endpoints, PATIENCE_MS } from "./endpoints.ts";
import { EvidencePanel, type Change } from "./evidence.ts";
import { sizeOf } from "./items.ts";
import { Remedies } from "./remedies.ts";
import { noVerdict, ResultsPanel, type Progress, type Result } from "./results.ts";
import { isFiled, isTicked } from "./settings.ts";
import { newTask, settingsOf } from "./task.ts";
import { describeTrust, hostsIn, saveTrust, type Addresses } from "./trustfile.ts";
import { TrustPanel } from "./trust.ts";
import "./verifier.css";

/** Long enough that a half-typed hash is not answered with an error. */
const TYPING_PAUSE_MS = 400;

const loading = loadArgus();
const results = new ResultsPanel();
const evidence = new EvidencePanel(restart);
const trust = new TrustPanel(
  (setting) => restart(isFiled(setting) || isTicked(setting) ? "set" : "typed"),
  () => void saveSettings(),
);
const remedies = new Remedies(evidence, trust);
let current = new AbortController();
/** The endpoints, exactly as they stood when the auditor said that they may be contacted. */
let confirmed = "";

/** Withdraws the verdicts and the work in progress, and checks what there is now. */
function restart(change: Change): void {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  fill(byId("fresh-start", HTMLElement), change === "replaced" && clearSettings());
  if (evidence.isEmpty) {
    results.clear();
    trust.hush();
    return;
  }
  const progress = results.showProgress(cancel);
  const start = (): void => {
    checkAll(change, progress, signal).catch((error: unknown) => {
      if (!signal.aborted) show([{ ...noVerdict("", remedies.explain(error), remedies.offerFix(error)), error }]);
    });
  };
  setTimeout(start, change === "typed" ? TYPING_PAUSE_MS : 0);
}

async function saveSettings(): Promise<void> {
  try {
    await saveTrust(await loading, trust.read());
  } catch (error) {
    trust.file.say("unproved", remedies.explain(error));
  }
}

/** Clears what was meant for other evidence, and offers it back. */
function clearSettings(): Child {
  if (trust.read().length === 0) return undefined;
  const restore = trust.clear();
  const again = singleButton("Use them again", () => {
    restore();
    restart("set");
  }, { class: "quiet" });
  return h("p", { class: "small notice neutral" }, "Your settings were cleared for the new files. ", again);
}

async function checkAll(change: Change, progress: Progress, signal: AbortSignal): Promise<void> {
  const argus = await loading;
  const task = await newTask(await evidence.read(signal), trust.read());
  const settings = await settingsOf(task.given);
  const held = settings.trust && (await argus.readTrust(settings.trust, { signal }));
  signal.throwIfAborted();
  if (!mayConnect([settings, held ?? {}])) return;
  const brought = change === "brought" || change === "replaced";
  if (brought) results.bringIntoView();

  const endpoints: Endpoints = new Endpoints(() =>
    progress.waitFor(endpoints.troubled && troubleView("Waiting for an endpoint", endpoints)),
  );
  const doing = `Checking ${task.items.length === 1 ? (task.items[0]?.name ?? "") : "the files"}`;
  const total = sizeOf(task.files);
  const onProgress = (bytesRead: number): void => progress.advance(doing, bytesRead, total);
  onProgress(0);
  const found = await new Check(argus, task, settings, remedies, {
    signal,
    onProgress,
    fetch: endpoints.fetch,
    deadlineMs: PATIENCE_MS,
  }).run();
  signal.throwIfAborted();

  const kinds = [...found.kinds.values()];
  evidence.label((item) => found.kinds.get(task.places.of(item)), task.isAudit ? 0 : kinds.filter((kind) => kind === "ledger").length);
  trust.unfold(kinds);
  show(found.results, endpoints.troubled && troubleView("An endpoint gave no answer", endpoints), found.record);
  if (held) trust.file.say("neutral", describeTrust(held));
  if (brought) results.bringIntoView();
}

function show(found: Result[], preface?: Child, closing?: Child): void {
  results.show(found, preface, closing);
  remedies.annotate(found.flatMap(({ report }) => report ?? []), found.map(({ error }) => error));
}

function troubleView(title: string, endpoints: Endpoints): HTMLElement {
  const retry = singleButton("Try again", () => restart("set"));
  return h(
    "div",
    { class: "stack notice unproved trouble screen-only" },
    h("p", {}, h("strong", {}, title)),
    endpoints.view(),
    h("p", {}, retry),
  );
}

function cancel(): void {
  current.abort();
  results.show([noVerdict("", "You cancelled the check.", singleButton("Check again", () => restart("set")))]);
}

/** Reports whether the check may go on. If it would contact an endpoint that is not confirmed, it asks first. */
function mayConnect(sources: Addresses[]): boolean {
  const hosts = sources.flatMap(hostsIn);
  const addresses = JSON.stringify(sources.map(({ rpc, btc_url: explorer }) => [rpc, explorer]));
  if (!HOSTED || hosts.length === 0 || addresses === confirmed) return true;
  const connect = singleButton("Connect and verify", () => {
    confirmed = addresses;
    restart("set");
  }, { class: "primary" });
  const warning = h(
    "p",
    {},
    "The page will contact ",
    h("strong", {}, hosts.join(", ")),
    ", but only once you say that the address is complete.",
  );
  results.ask("Ready to connect?", warning, h("p", {}, connect));
  return false;
}

loading.then(
  (argus) => {
    performance.mark("ready");
    argus.warmUp().catch(() => undefined); // a real check would say what is wrong
  },
  (error: unknown) => {
    const undelivered = error instanceof ArgusError && error.code === DOWNLOAD;
    const needs = !undelivered && h("p", {}, "This page needs Chrome or Edge 111, Firefox 121, Safari 16.4, or later.");
    results.show([noVerdict("", remedies.explain(error), needs)]);
  },
);

const fromDemo = HOSTED && handedOver();
if (fromDemo) evidence.addFile(fromDemo);

addEventListener("beforeprint", unfoldForPrint);
