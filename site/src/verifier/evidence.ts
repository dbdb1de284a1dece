import type { Kind } from "../../../wasm/js/src/index.ts";
import { kindNames } from "../report/verdict.ts";
import { button, byId, fill, h } from "../ui/dom.ts";
import { size } from "../ui/format.ts";

/** How an input changed: files were brought, something is being typed, or something was set. */
export type Change = "brought" | "typed" | "set";

export interface Evidence {
  files: File[];
  /** The ledgers are one chain, in the order of `files`. */
  joined: boolean;
}

/** The files under audit: chosen, dropped or pasted. Nothing that enters here is trusted. */
export class EvidencePanel {
  private files: File[] = [];
  private pasted: File[] = [];
  private readonly kinds = new WeakMap<File, Kind>();
  private readonly list = byId("files", HTMLOListElement);
  private readonly joined = byId("joined", HTMLInputElement);

  constructor(private readonly onChange: (change: Change) => void) {
    onPick("choose-files", (files) => this.set(files, "brought"));
    onPick("add-files", (files) => this.set([...this.files, ...files], "brought"));
    onDrop((files) => this.set([...this.files, ...files], "brought"));
    this.joined.addEventListener("input", () => this.set(this.files));
    const text = byId("pasted", HTMLTextAreaElement);
    text.addEventListener("input", () => {
      this.pasted = text.value.trim() ? [new File([text.value], "pasted.txt")] : [];
      onChange("typed");
    });
  }

  read(): Evidence {
    return { files: [...this.files, ...this.pasted], joined: this.joined.checked };
  }

  /** Shows what the module took each file for. */
  label(kinds: Map<File, Kind>): void {
    for (const [file, kind] of kinds) this.kinds.set(file, kind);
    for (const [i, file] of this.files.entries()) this.list.children[i]?.querySelector(".about")?.replaceWith(this.about(file));
    this.offer([...kinds.values()]);
  }

  /** Shows the hint and the choice that suit these kinds of file. */
  private offer(kinds: Kind[]): void {
    byId("companions", HTMLElement).hidden = !kinds.some((kind) => kind === "certificate" || kind === "reveal" || kind === "ots");
    byId("joined-choice", HTMLElement).hidden = kinds.filter((kind) => kind === "ledger").length < 2 && !this.joined.checked;
  }

  private set(files: File[], change: Change = "set"): void {
    this.files = files;
    const empty = files.length === 0;
    if (empty) {
      this.joined.checked = false;
      this.offer([]);
    }
    fill(this.list, files.map((file, i) => this.fileView(file, i)));
    this.list.hidden = byId("add", HTMLElement).hidden = empty;
    byId("choose", HTMLElement).classList.toggle("primary", empty);
    fill(byId("choose-label", HTMLElement), empty ? "Choose files" : "Choose others");
    fill(byId("drop-hint", HTMLElement), empty ? "Drop files here" : "Drop more files here");
    this.onChange(change);
  }

  private fileView(file: File, i: number): HTMLElement {
    const others = this.files.filter((other) => other !== file);
    const action = (label: string, files: () => File[], focus: number): HTMLElement =>
      button(label, () => {
        this.set(files());
        (this.list.children[focus]?.querySelector("button") ?? byId("choose-files", HTMLElement)).focus();
      }, { class: "quiet", "aria-label": `${label}: ${file.name}` });
    return h(
      "li",
      {},
      h("div", {}, h("bdi", {}, file.name), this.about(file)),
      this.joined.checked && i > 0 && action("Move up", () => others.toSpliced(i - 1, 0, file), i - 1),
      action("Remove", () => others, i),
    );
  }

  private about(file: File): HTMLElement {
    const kind = this.kinds.get(file);
    return h("p", { class: "small muted about" }, kind && `${kindNames[kind]} · `, size(file.size));
  }
}

function onPick(id: string, take: (files: File[]) => void): void {
  const input = byId(id, HTMLInputElement);
  input.addEventListener("change", () => {
    const files = Array.from(input.files ?? []);
    input.value = ""; // so that choosing the same file again, once edited, is a change
    if (files.length > 0) take(files);
  });
}

/** The whole page takes drops, since the browser would otherwise leave it to open the file. */
function onDrop(take: (files: File[]) => void): void {
  const isEvidence = ({ dataTransfer, target }: DragEvent): boolean =>
    dataTransfer?.types.includes("Files") === true && !(target instanceof Element && target.matches(".own-source [type=file]"));
  const highlight = (on: boolean): boolean => document.body.classList.toggle("dropping", on);
  document.addEventListener("dragover", (event) => {
    if (highlight(isEvidence(event))) event.preventDefault();
  });
  document.addEventListener("dragleave", () => highlight(false));
  document.addEventListener("drop", (event) => {
    highlight(false);
    if (!isEvidence(event)) return;
    event.preventDefault();
    take(Array.from(event.dataTransfer?.files ?? []));
  });
}
