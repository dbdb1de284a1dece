// Fixed to one locale, so that two auditors print the same page.

export function number(value: number): string {
  return value.toLocaleString("en-US");
}

/** "1 event", "2,000 events". */
export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  const thousands = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  const unit = ["kB", "MB", "GB", "TB"][thousands - 1];
  return unit ? `${(bytes / 1000 ** thousands).toFixed(1)} ${unit}` : count(bytes, "byte");
}
