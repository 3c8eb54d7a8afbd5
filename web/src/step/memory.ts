/** Raw bytes, from the top of the stack or from wherever an expression leads. */

import { type Memory, type Snapshot, valueOf } from "../api/program";
import { field } from "../ui/controls";
import { classes, fill, h } from "../ui/dom";
import { hex } from "../ui/format";
import { type Panel, framed } from "./panel";

const ROW = 8;

function drawRow(memory: Memory, start: number, earlier: Memory | undefined): HTMLElement {
  const [base, unit] = [valueOf(memory.address), BigInt(memory.unit)];
  const shift = earlier ? Number((base - valueOf(earlier.address)) * unit) : 0;
  const top = Number((valueOf(memory.stackPointer) - base) * unit);
  const bytes = memory.bytes.slice(start, start + ROW);
  const drawByte = (byte: number | null, index: number): HTMLElement => {
    const old = earlier?.bytes[start + index + shift];
    const isTop = start + index === top;
    return h(
      "span",
      {
        class: classes("byte", old !== undefined && old !== byte && "changed", isTop && "stack-top"),
        title: isTop && "The stack pointer is here",
      },
      byte === null ? "--" : hex(byte, 2),
    );
  };
  const text = bytes
    .map((byte) => (byte !== null && byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·"))
    .join("");
  const address = BigInt.asUintN(64, base + BigInt(start) / unit)
    .toString(16)
    .padStart(4, "0");
  return h(
    "div",
    { class: "memory-row" },
    h("span", { class: "address" }, address),
    h("span", {}, bytes.map(drawByte)),
    h("span", { class: "address" }, text),
  );
}

export function memoryPanel(changed: () => void): Panel & { expression(): string } {
  let expression = "";
  const input = field("Memory to show", "stack; or &x, p, 0x…", (value) => {
    expression = value;
    changed();
  });
  const rows = h("div", { class: "scroller", tabindex: 0 });
  const draw = ({ memory }: Snapshot, before: Snapshot | null): void => {
    const starts = Array.from({ length: memory.bytes.length / ROW }, (_, index) => index * ROW);
    fill(
      rows,
      memory.problem
        ? h("p", { class: "hint" }, memory.problem)
        : starts.map((start) => drawRow(memory, start, before?.memory)),
    );
  };
  return { element: framed("memory", "Memory", input.element, rows), draw, expression: () => expression };
}
