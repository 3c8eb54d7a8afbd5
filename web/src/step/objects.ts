/** The stack as frames, the heap as blocks, and the global variables. */

import { type Address, type Cell, type Snapshot, valueOf } from "../api/program";
import type { Origin } from "../api/types";
import { linkedTo } from "../editor/linking";
import { type Child, classes, fill, h, svg } from "../ui/dom";
import { counted, size } from "../ui/format";
import { type Pointer, type Spot, drawArrows } from "./arrows";
import { type Panel, framed } from "./panel";

/** How many of an address's last digits are shown. The rest are the same for the whole stack. */
const DIGITS = 4;

function keyOf(cell: Cell): string {
  return `${cell.address ?? ""} ${cell.name}`;
}

function textsOf({ frames, heap, globals }: Snapshot): Map<string, string> {
  const flat = (cell: Cell): Cell[] => [cell, ...cell.children.flatMap(flat)];
  const cells = [...frames.flatMap((it) => it.cells), ...heap.flatMap((it) => it.cells), ...globals].flatMap(flat);
  return new Map(cells.map((cell) => [keyOf(cell), cell.text]));
}

/** A return address says more by its function than by its number, and a long address ends as the margin shows it. */
function shortText({ role, text, target }: Cell): string {
  if (role === "return") return text.replace(/^\S+ <(.*)>$/, "$1");
  return target ? text.replace(/^0x\w{7,}/, (address) => `…${address.slice(-DIGITS)}`) : text;
}

function shortAddress(address: Address | null): HTMLElement {
  return h("span", { class: "address", title: address ? `0x${address}` : "Not in memory" }, address?.slice(-DIGITS));
}

/** Draws one snapshot, and notes where things are for the arrows. */
class Drawing {
  readonly spots: Spot[] = [];
  readonly pointers: Pointer[] = [];

  constructor(private readonly earlier: Map<string, string>) {}

  spot(element: HTMLElement, address: Address | null, length: number): HTMLElement {
    if (address) this.spots.push({ element, start: valueOf(address), size: BigInt(length) });
    return element;
  }

  value(cell: Cell): HTMLElement {
    const old = this.earlier.get(keyOf(cell));
    const text = shortText(cell);
    const element = h(
      "span",
      { class: classes("value", old !== undefined && old !== cell.text && "changed"), title: cell.text },
      text,
    );
    if (cell.target) this.pointers.push({ element, target: valueOf(cell.target) });
    return element;
  }

  /** Plain numbers sit side by side, and anything else goes one to a row. */
  children({ role, children, isTruncated }: Cell): Child {
    const more = isTruncated && h("span", { class: "hint" }, "…");
    if (role !== "array" || children.some((it) => it.children.length > 0 || it.typeName.endsWith("*"))) {
      return h(
        "div",
        { class: "members" },
        children.map((it) => this.cell(it)),
        more,
      );
    }
    const element = (it: Cell): HTMLElement =>
      this.spot(h("span", { class: "element", title: it.name }, this.value(it)), it.address, it.size);
    return h("div", { class: "elements" }, children.map(element), more);
  }

  cell(cell: Cell): Child {
    const name = cell.role === "unnamed" && !cell.text ? `${size(cell.size)} without a name` : cell.name;
    const label = h("span", { class: "name" }, name, cell.typeName && h("small", {}, cell.typeName));
    const row = h(
      "div",
      { class: `cell ${cell.role}`, "data-name": cell.name },
      shortAddress(cell.address),
      label,
      this.value(cell),
    );
    return [this.spot(row, cell.address, cell.size), cell.children.length > 0 && this.children(cell)];
  }

  box(kind: string, title: Child, origin: Origin | null, cells: Cell[]): HTMLElement {
    const heading = h("h4", linkedTo(origin), title, origin && h("small", {}, `line ${origin.line}`));
    return h(
      "div",
      { class: `box ${kind}` },
      heading,
      cells.map((cell) => this.cell(cell)),
    );
  }

  all({ frames, frameCount, heap, blockCount, globals }: Snapshot): Child {
    const hidden = (count: number, noun: string): Child =>
      count > 0 && h("p", { class: "hint" }, `… and ${counted(count, noun)}`);
    const blocks = heap.map(({ address, size: bytes, origin, isFreed, cells }) => {
      const title = `${isFreed ? "Freed block" : "Heap block"}, ${size(bytes)}`;
      return this.spot(this.box(isFreed ? "block freed" : "block", title, origin, cells), address, bytes);
    });
    return [
      hidden(frameCount - frames.length, "older frame"),
      frames
        .map((frame, index) =>
          this.box(index === 0 ? "frame current" : "frame", frame.function, frame.origin, frame.cells),
        )
        .reverse(),
      h("p", { class: "hint grows" }, "↓ the stack grows"),
      blocks,
      hidden(blockCount - heap.filter(({ isFreed }) => !isFreed).length, "more block"),
      globals.length > 0 && this.box("globals", "Global variables", null, globals),
    ];
  }
}

export function objectsPanel(): Panel {
  const arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });
  const boxes = h("div", { class: "boxes" });
  const area = h("div", { class: "scroller", tabindex: 0 }, h("div", { class: "canvas" }, boxes, arrows));
  let drawing = new Drawing(new Map());
  const redrawArrows = (): void => drawArrows(arrows, drawing.pointers, drawing.spots);
  new ResizeObserver(redrawArrows).observe(boxes);
  const draw = (now: Snapshot, before: Snapshot | null): void => {
    drawing = new Drawing(before ? textsOf(before) : new Map<string, string>());
    fill(boxes, drawing.all(now));
    redrawArrows();
    for (const selector of [".current", ":not(.unnamed) > .changed"])
      boxes.querySelector(selector)?.scrollIntoView({ block: "nearest" });
  };
  return { element: framed("objects", "Stack and heap", null, area), draw };
}
