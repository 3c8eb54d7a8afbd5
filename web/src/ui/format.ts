/** Numbers and words for display. */

export function hex(value: number, digits = 0): string {
  return value.toString(16).padStart(digits, "0");
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

export function size(bytes: number): string {
  if (bytes < 10 * 1024) return counted(bytes, "byte");
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KiB` : `${Math.round(bytes / 2 ** 20)} MiB`;
}
