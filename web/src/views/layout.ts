/** Structures, unions and classes as rows of bytes, with their padding and vtables. */

import { inspection } from "../api/client";
import type { Layout, Region } from "../api/types";
import { linkedTo } from "../editor/linking";
import { targetChoices } from "../panes/settings";
import { button, iconButton, placeholder, select } from "../ui/controls";
import { type Child, classes, fill, h } from "../ui/dom";
import { counted } from "../ui/format";
import { aboutUnit, targets, update, work } from "../work/state";
import type { Workspace } from "../work/workspace";
import { type View, scroller, sideBySide, view } from "./view";

const ROW_BYTES = 8;
const ROW_BITS = 8 * ROW_BYTES;
/** A member that fills more rows than this has its middle left out. */
const MOST_ROWS = 3;
const COLOURS = 7;

/** The part of a region that lies in one row. */
interface Piece {
  region: Region;
  colour: number;
  row: number;
  from: number;
  to: number;
  isFirst: boolean;
}

function piecesOf(region: Region, colour: number): Piece[] {
  const [start, end] = [region.bitOffset, region.bitOffset + region.bitSize];
  const [first, last] = [Math.floor(start / ROW_BITS), Math.ceil(end / ROW_BITS) - 1];
  const rows =
    last - first < MOST_ROWS ? Array.from({ length: last - first + 1 }, (_, index) => first + index) : [first, last];
  const piece = (row: number): Piece => ({
    region,
    colour,
    row,
    from: Math.max(start - row * ROW_BITS, 0),
    to: Math.min(end - row * ROW_BITS, ROW_BITS),
    isFirst: row === first,
  });
  return region.bitSize > 0 ? rows.map(piece) : [];
}

function amount(bits: number): string {
  return bits % 8 === 0 ? counted(bits / 8, "byte") : counted(bits, "bit");
}

function drawPiece({ region, colour, from, to, isFirst }: Piece): HTMLElement {
  const { kind, name, typeName, inheritedFrom, bitOffset, bitSize } = region;
  const label = kind === "vtablePointer" ? "vtable pointer" : kind === "padding" ? "padding" : name;
  const detail = kind === "bitField" ? `:${bitSize}` : inheritedFrom ? `from ${inheritedFrom}` : typeName;
  const title = `${[typeName, label].join(" ").trim()}: ${amount(bitSize)}, ${amount(bitOffset)} from the start`;
  const tint = (kind === "member" || kind === "bitField") && `tint tint-${colour % COLOURS}`;
  const element = h(
    "div",
    { class: classes("region", kind, tint), title },
    isFirst ? [h("b", {}, label), detail && h("small", {}, detail)] : "…",
  );
  element.style.gridColumn = `${from + 2} / ${to + 2}`;
  return element;
}

/** Pieces that overlap, as a union's do, go on lines of their own. */
function drawRows(regions: Region[]): Child {
  const pieces = regions.flatMap(piecesOf);
  const rows = [...new Set(pieces.map(({ row }) => row))].sort((first, second) => first - second);
  return rows.map((row, index) => [
    index > 0 && rows[index - 1] !== row - 1 && h("div", { class: "skipped" }, "⋮"),
    h(
      "div",
      { class: "byte-row" },
      h("span", { class: "offset" }, String(row * ROW_BYTES)),
      pieces.filter((piece) => piece.row === row).map(drawPiece),
    ),
  ]);
}

function drawTable(methods: [string, string][], name: string): HTMLElement {
  const slot = ([method, owner]: [string, string]): HTMLElement =>
    h("li", { class: classes(name.endsWith(` ${owner}`) && "own") }, h("small", {}, `${owner}.`), `${method}()`);
  return h(
    "div",
    { class: "vtable" },
    h("h4", {}, "vtable"),
    methods.length > 0 ? h("ol", { start: 0 }, methods.map(slot)) : h("p", { class: "hint" }, "no methods"),
  );
}

function drawRecord({ name, base, origin, size, align, regions, betterOrder, vtable }: Layout): HTMLElement {
  const padding = regions.reduce((bits, { kind, bitSize }) => bits + (kind === "padding" ? bitSize : 0), 0);
  const facts = [counted(size, "byte"), `aligned to ${align}`, padding > 0 && `${amount(padding)} of padding`]
    .filter(Boolean)
    .join(" · ");
  const ruler = h(
    "div",
    { class: "ruler" },
    h("span"),
    Array.from({ length: ROW_BYTES }, (_, byte) => h("span", {}, `+${byte}`)),
  );
  return h(
    "article",
    { class: "record", "aria-label": name },
    h("header", linkedTo(origin), h("code", {}, name, base && ` extends ${base}`), h("span", { class: "hint" }, facts)),
    h(
      "div",
      { class: "picture" },
      h("div", { class: "grid" }, ruler, drawRows(regions)),
      vtable && drawTable(vtable, name),
    ),
    betterOrder &&
      h(
        "p",
        { class: "hint" },
        "In the order ",
        h("code", {}, betterOrder[0].join(", ")),
        ` it would take ${counted(betterOrder[1], "byte")}.`,
      ),
  );
}

function side(title: string, tools: Child, settings: (workspace: Workspace) => Workspace): View {
  const area = scroller(`${title} pictures`, "records");
  return view({
    title,
    tools,
    about: "Each member starts at a multiple of its alignment. The gaps are padding.",
    question: (workspace) => inspection("layout", aboutUnit(settings(workspace))),
    draw(records) {
      fill(area, records.map(drawRecord));
      return records.length > 0 ? area : placeholder("This file defines no structure, union or class.");
    },
  });
}

export function layoutView(): View {
  const compareWith = (target: string): void =>
    update({ comparison: { level: work.value.level, flags: "", ...work.value.comparison, compiler: "", target } });
  const compare = button(
    "Compare targets",
    () => compareWith(targets.find(({ name }) => name !== work.value.target)?.name ?? ""),
    "compare",
  );
  const target = select("Target to compare", targetChoices(), compareWith);
  work.watch(({ comparison }) => {
    compare.hidden = comparison !== null;
    target.set(comparison?.target ?? "");
  });
  const close = iconButton("Close the comparison", "close", () => update({ comparison: null }));
  return sideBySide(
    side("Layout", compare, (workspace) => workspace),
    side("Comparison", [target.element, close], (workspace) => ({ ...workspace, ...workspace.comparison })),
  );
}
