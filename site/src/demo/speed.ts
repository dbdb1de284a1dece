// The tab that measures the verifier on the visitor's machine.

import type { Argus } from "../../../wasm/js/src/index.ts";
import { verdictView } from "../report/index.ts";
import { byId, fill, h, type Child } from "../ui/dom.ts";
import { number, size } from "../ui/format.ts";
import { ResultArea } from "./result.ts";

const EVENTS = 1_000_000;

/** Events written by one call: a few megabytes. */
const BATCH = 20_000;

const LINE_FEED = 0x0a;

export class SpeedDemo {
  private readonly start = byId("speed-start", HTMLButtonElement);
  private readonly cancel = byId("speed-cancel", HTMLButtonElement);
  private readonly progress = byId("speed-progress", HTMLProgressElement);
  private readonly stage = byId("speed-stage", HTMLElement);
  private readonly result = new ResultArea("speed");
  private running = new AbortController();
  /** Kept, so that a second run starts at once. */
  private ledger: Blob | undefined;

  constructor(private readonly loading: Promise<Argus>) {
    this.start.addEventListener("click", () => void this.result.show(() => this.run()));
    this.cancel.addEventListener("click", () => this.running.abort());
    showFigures();
  }

  private async run(): Promise<Child> {
    const { signal } = (this.running = new AbortController());
    this.offer(this.cancel, this.start);
    this.result.clear();
    showFigures();
    try {
      const argus = await this.loading;
      this.ledger ??= await this.write(argus, signal);
      return await this.measure(argus, this.ledger, signal);
    } catch (error) {
      this.progress.value = 0;
      fill(this.stage, signal.aborted ? "Cancelled." : "Not measured.");
      if (!signal.aborted) throw error;
      return undefined;
    } finally {
      this.offer(this.start, this.cancel);
    }
  }

  private async write(argus: Argus, signal: AbortSignal): Promise<Blob> {
    fill(this.stage, "Writing the ledger…");
    const parts: Blob[] = [];
    let after: Uint8Array | undefined;
    for (let written = 0; written < EVENTS; written += BATCH) {
      this.progress.value = written / EVENTS;
      const lines = await argus.call({ op: "demo_generate", after, count: BATCH }, [], { signal });
      after = lines.subarray(lines.lastIndexOf(LINE_FEED, -2) + 1);
      parts.push(new Blob([lines]));
    }
    return new Blob(parts);
  }

  private async measure(argus: Argus, ledger: Blob, signal: AbortSignal): Promise<Child> {
    fill(this.stage, "Verifying…");
    const onProgress = (bytes: number): void => {
      this.progress.value = bytes / ledger.size;
    };
    const started = performance.now();
    const { report } = await argus.verify(ledger, { kind: "ledger" }, { signal, onProgress });
    const seconds = (performance.now() - started) / 1000;
    const events = report.ledger?.total_events ?? 0;
    const rate = number(Number((events / seconds).toPrecision(3)));
    showFigures(rate, seconds.toFixed(2), size(ledger.size / seconds));
    fill(this.stage, `Checked ${number(events)} events, ${size(ledger.size)}, at ${rate} a second.`);
    return verdictView(report);
  }

  /** Swaps the two buttons, keeping the keyboard's place. */
  private offer(shown: HTMLButtonElement, hidden: HTMLButtonElement): void {
    shown.hidden = false;
    if (document.activeElement === hidden) shown.focus();
    hidden.hidden = true;
  }
}

function showFigures(...values: string[]): void {
  const figure = (name: string, i: number): Child => h("div", {}, h("dt", {}, name), h("dd", {}, values[i] ?? "–"));
  fill(byId("speed-figures", HTMLElement), ["Events a second", "Seconds", "Read a second"].map(figure));
}
