import { byId } from "../ui/dom.ts";

/** Runs a tab list. Each panel is set up by its function in `panels` when it is first shown. */
export function setUpTabs(list: HTMLElement, panels: Record<string, () => void>): void {
  const tabs = [...list.querySelectorAll("button")];
  const panelId = (tab: HTMLElement): string => tab.getAttribute("aria-controls") ?? "";
  const unopened = new Set(tabs);

  const select = (chosen: HTMLButtonElement): void => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(panelId(tab), HTMLElement).hidden = tab !== chosen;
    }
    if (unopened.delete(chosen)) panels[panelId(chosen)]?.();
  };

  tabs.forEach((tab, i) => {
    tab.addEventListener("click", () => {
      select(tab);
      history.replaceState(null, "", `#tab-${panelId(tab)}`);
    });
    tab.addEventListener("keydown", (event) => {
      const target = { ArrowLeft: i - 1, ArrowRight: (i + 1) % tabs.length, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      tabs.at(target)?.focus();
      tabs.at(target)?.click();
    });
  });

  const first = tabs.find((tab) => `#${tab.id}` === location.hash) ?? tabs[0];
  if (first) select(first);
}
