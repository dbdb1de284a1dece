import type { Kind, Request } from "../../../wasm/js/src/index.ts";
import { button, h } from "../ui/dom.ts";
import { readWhole } from "./files.ts";
import type { Setting } from "./settings.ts";

/** A setting that the auditor has filled in. */
export interface Given {
  setting: Setting;
  kinds: Kind[];
  /** What follows the flag on a command line, once for each use of it. A switch has none. */
  values: string[];
  addTo: (request: Request) => Promise<void> | void;
}

export interface Field {
  setting: Setting;
  element: HTMLElement;
  read: () => Given | undefined;
}

type Input = HTMLInputElement | HTMLTextAreaElement;

// A spelling service or a form history would keep or send what is typed.
const unremembered = { spellcheck: "false", autocomplete: "off", autocapitalize: "off" };

export function newField(setting: Setting, kinds: Kind[], onInput: (setting: Setting) => void): Field {
  const id = setting.control === "claim" ? `require-${setting.claim}` : setting.member;
  const input = newInput(setting, { id, "aria-describedby": setting.help && `${id}-help`, ...unremembered });
  input.addEventListener("input", () => onInput(setting));
  const help = setting.help && h("p", { class: "small muted", id: `${id}-help` }, setting.help);
  const label = h("div", { class: "row spread" }, h("label", { for: id }, setting.label), h("code", { class: "muted" }, setting.flag));
  const element =
    input.type === "checkbox"
      ? h("div", {}, h("label", { class: "choice" }, input, setting.label), help)
      : h("div", { class: "field" }, label, input.type === "file" ? removable(input, setting) : input, help);
  const read = (): Given | undefined => {
    const value = valueOf(setting, input);
    return value && { setting, kinds, ...value };
  };
  return { setting, element, read };
}

function newInput({ control }: Setting, attributes: Record<string, string | undefined>): Input {
  if (control === "lines") return h("textarea", { rows: 2, ...attributes });
  const types = { text: "text", number: "text", file: "file", files: "file", switch: "checkbox", claim: "checkbox" };
  return h("input", { type: types[control], multiple: control === "files", inputmode: control === "number" && "numeric", ...attributes });
}

function removable(input: Input, setting: Setting): HTMLElement {
  const remove = button("Remove", () => {
    input.value = "";
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.focus();
  }, { class: "quiet", hidden: true, "aria-label": `Remove: ${setting.label}` });
  input.addEventListener("input", () => (remove.hidden = !input.value));
  return h("div", { class: "file-field" }, input, remove);
}

function valueOf(setting: Setting, input: Input): Pick<Given, "values" | "addTo"> | undefined {
  const text = input.value.trim();
  const { checked, files: chosen } = input as HTMLInputElement;
  const files = Array.from(chosen ?? []);
  const names = files.map((file) => file.name);
  const contents = (): Promise<Uint8Array[]> => Promise.all(files.map(readWhole));
  if (input.type === "checkbox" ? !checked : !text) return undefined;
  switch (setting.control) {
    case "text":
      return { values: [text], addTo: (request) => void (request[setting.member] = text) };
    case "lines": {
      const lines = text.split(/\s*\n\s*/);
      return { values: lines, addTo: (request) => void (request[setting.member] = lines) };
    }
    case "number":
      return { values: [text], addTo: (request) => void (request[setting.member] = wholeNumber(setting, text)) };
    case "file":
      return { values: names, addTo: async (request) => void ([request[setting.member]] = await contents()) };
    case "files":
      return { values: names, addTo: async (request) => void (request[setting.member] = await contents()) };
    case "switch":
      return { values: [], addTo: (request) => void (request[setting.member] = true) };
    case "claim":
      return { values: [setting.claim], addTo: (request) => void (request.require ??= []).push(setting.claim) };
  }
}

function wholeNumber({ label }: Setting, text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new Error(`“${label}” must be a whole number, from 1 up`);
  return Number(text);
}
