import type { Kind } from "../../../wasm/js/src/index.ts";
import { byId, h } from "../ui/dom.ts";
import { disclosure } from "../ui/lists.ts";
import { newField, type Field, type Given } from "./field.ts";
import { groups, type Group, type Setting } from "./settings.ts";

/** The part of the page marked "from your own source": the only way in for trust. */
export class TrustPanel {
  private readonly parts: { group: Group; fields: Field[]; element: HTMLDetailsElement }[];

  constructor(onInput: (setting: Setting) => void) {
    this.parts = groups.map((group) => {
      const fields = group.settings.map((setting) => newField(setting, setting.kinds ?? group.kinds, onInput));
      return { group, fields, element: groupView(group, fields) };
    });
    byId("settings", HTMLElement).append(...this.parts.map((part) => part.element));
  }

  read(): Given[] {
    return this.parts.flatMap((part) => part.fields.flatMap((field) => field.read() ?? []));
  }

  /** Unfolds the groups that these kinds of file call for. */
  unfold(kinds: Kind[]): void {
    for (const { group, element } of this.parts) element.open ||= group.calledFor.some((kind) => kinds.includes(kind));
  }
}

function groupView(group: Group, fields: Field[]): HTMLDetailsElement {
  const where = (test: (setting: Setting) => boolean): HTMLElement[] =>
    fields.filter((field) => test(field.setting)).map((field) => field.element);
  const inUse = h("span", { class: "tag neutral", hidden: true });
  const element = disclosure(
    [group.title, " ", inUse],
    h(
      "div",
      { class: "stack" },
      where((setting) => !setting.rare && setting.control !== "claim"),
      group.settings.some((setting) => setting.rare) &&
        disclosure(
          "More options",
          h(
            "div",
            { class: "stack" },
            where((setting) => setting.rare === true),
            h("fieldset", {}, h("legend", {}, "Require proof that"), where((setting) => setting.control === "claim")),
          ),
        ),
    ),
  );
  // A folded group still counts, so it must show that it holds something.
  element.addEventListener("input", () => {
    const given = fields.filter((field) => field.read()).length;
    inUse.hidden = given === 0;
    inUse.textContent = `${given} in use`;
  });
  return element;
}
