import { noVerdictView } from "../report/verdict.ts";
import { byId, fill, type Child } from "../ui/dom.ts";
import { sentence } from "../ui/format.ts";

/** Where a panel shows its report. It only ever holds the outcome of the latest work. */
export class ResultArea {
  private readonly element: HTMLElement;
  private latest = 0;

  constructor(panel: string) {
    this.element = byId(`${panel}-result`, HTMLElement);
  }

  clear(): void {
    fill(this.element);
  }

  async show(work: () => Promise<Child>): Promise<void> {
    const turn = ++this.latest;
    const view = await work().catch((error: unknown) => noVerdictView(explain(error)));
    if (turn === this.latest) fill(this.element, view);
  }
}

export function explain(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}
