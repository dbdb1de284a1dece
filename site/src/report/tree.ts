import { svg } from "../ui/dom.ts";

/**
 * Draws `shown` leaves from `first` on, a row each, joining towards the root on
 * the right. A branch whose leaves are not shown is a stub. The picture is
 * stretched to its box, so it holds only strokes.
 */
export function treePicture(levels: number, first: number, shown: number, total: number, chosen: number): SVGElement {
  const last = first + shown - 1;
  const rowOf = (level: number, node: number): number | undefined => {
    const from = Math.max(node << level, first);
    const to = Math.min(((node + 1) << level) - 1, last);
    return from <= to ? (from + to + 1) / 2 - first : undefined;
  };
  const plain = { lines: "", dots: "" };
  const traced = { lines: "", dots: "" };
  for (let level = 0; level < levels; level++) {
    for (let node = first >> level; node <= last >> level; node++) {
      const row = rowOf(level, node) ?? 0;
      const part = node === chosen >> level ? traced : plain;
      part.dots += `M${level} ${row}h0`;
      if (level === levels - 1) continue;
      part.lines += `M${level} ${row}h1V${rowOf(level + 1, node >> 1) ?? row}`;
      const sibling = node ^ 1;
      if (rowOf(level, sibling) === undefined && sibling << level < total) {
        plain.lines += `M${level + 1} ${row}v${sibling < node ? -0.45 : 0.45}h-0.5`;
      }
    }
  }
  const layer = (name: string, { lines, dots }: typeof plain): SVGElement =>
    svg("g", { class: name }, svg("path", { d: lines }), svg("path", { class: "dots", d: dots }));
  const viewBox = `0 0 ${Math.max(levels - 1, 1)} ${shown}`;
  return svg("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" }, layer("plain", plain), layer("traced", traced));
}
