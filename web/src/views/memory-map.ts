/** The loaded program's memory, from high addresses at the top to low at the bottom. */

import type { Question } from "../api/client";
import { type Area, valueOf } from "../api/program";
import { fill, h } from "../ui/dom";
import { size } from "../ui/format";
import { aboutRun } from "../work/state";
import { type View, scroller, view } from "./view";

const MOST_NAMES = 12;
/** Segments start on page boundaries, and so small a gap is not worth drawing. */
const LEAST_GAP = 1n << 17n;

/** Each kind of area's colour and purpose. */
const KINDS = new Map<string, [colour: number, purpose: string]>([
  ["stack", [0, "Local variables and return addresses. Grows ↓"]],
  ["heap", [4, "What malloc hands out. Grows ↑"]],
  ["mapping", [2, "Asked of the system"]],
  ["bss", [6, "Global variables that start as zero"]],
  ["data", [1, "Global variables with a first value"]],
  ["read-only data", [3, "Strings and other constants"]],
  ["text", [5, "The machine code"]],
]);

function drawArea({ name, start, end, size: bytes, rights, symbols }: Area): HTMLElement {
  const [colour, purpose] = KINDS.get(name) ?? [2, ""];
  const names = symbols
    .slice(0, MOST_NAMES)
    .map(([address, symbol]) => h("span", { class: "symbol" }, symbol, h("small", {}, address)));
  const facts = bytes === 0 ? "starts out empty" : `${size(bytes)} · ${rights.join(", ")}`;
  const box = h(
    "div",
    { class: `area tint tint-${colour}`, role: "group", "aria-label": name },
    h("p", {}, h("strong", {}, name), h("span", { class: "purpose" }, purpose), h("span", { class: "hint" }, facts)),
    names.length > 0 && h("p", { class: "symbols" }, names, symbols.length > MOST_NAMES && "…"),
  );
  return h("div", { class: "band" }, h("div", { class: "bounds" }, h("span", {}, end), h("span", {}, start)), box);
}

function gap(): HTMLElement {
  return h("div", { class: "band" }, h("div"), h("div", { class: "gap" }, "not in use"));
}

function bands(areas: Area[]): HTMLElement[] {
  const emptyHeap = drawArea({ name: "heap", start: "", end: "", size: 0, rights: [], symbols: [] });
  const hasHeap = areas.some(({ name }) => name === "heap");
  return areas.flatMap((area, index) => {
    const below = areas[index - 1];
    const isApart = below && valueOf(area.start) - valueOf(below.end) >= LEAST_GAP;
    return [...(area.name === "stack" && !hasHeap ? [emptyHeap] : []), ...(isApart ? [gap()] : []), drawArea(area)];
  });
}

export function memoryMapView(): View {
  const area = scroller("Memory map", "memory-map");
  return view({
    title: "Loaded",
    about:
      "The loader puts the program into memory and gives it a stack. This is its memory as it ends, high addresses first.",
    question: (workspace): Question<Area[]> => ({ path: "job", body: { job: "memoryMap", ...aboutRun(workspace) } }),
    draw(areas) {
      area.style.setProperty("--digits", String(areas.at(-1)?.end.length));
      fill(area, bands(areas).reverse());
      return area;
    },
  });
}
