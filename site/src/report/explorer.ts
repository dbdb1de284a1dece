import { h, type Child } from "../ui/dom.ts";

/** Where to look something up. The offline page holds no link, so there it is text to copy. */
export function explorerLink(url: string | undefined): Child {
  if (!url) return undefined;
  return HOSTED ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, url) : h("code", {}, url);
}
