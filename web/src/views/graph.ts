/** A function's blocks, and the jumps between them, as a picture. */

import dagre from "@dagrejs/dagre";
import { inspection } from "../api/client";
import type { IrBlock, IrFunction, Line } from "../api/types";
import { colourLines, colourOf, linkedTo } from "../editor/linking";
import { checkbox, placeholder } from "../ui/controls";
import { arrowhead, classes, fill, h, svg } from "../ui/dom";
import { aboutUnit } from "../work/state";
import { formPicker } from "./ir";
import { NO_FUNCTIONS, type View, functionPicker, scroller, view } from "./view";

/** In pixels, as the style sheet sets the text. */
const [CHARACTER, LINE, PADDING] = [7.25, 17, 8];
const [MOST_BLOCKS, MOST_LINES, MOST_CHARACTERS] = [250, 30, 56];

interface Point {
  x: number;
  y: number;
}
type Box = Point & { width: number; height: number };

function shownLines({ lines }: IrBlock): Line[] {
  const gap = { text: `… ${lines.length - MOST_LINES + 1} more`, origin: null };
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 2), gap, ...lines.slice(-1)] : lines;
}

function clipped(text: string): string {
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS - 1)}…` : text;
}

function drawBlock(block: IrBlock, { x, y, width, height }: Box): SVGElement {
  const row = ({ text, origin }: Line, index: number): SVGElement =>
    svg(
      "g",
      { class: classes("graph-line", origin && colourOf(origin)), ...linkedTo(origin) },
      svg("rect", { x: 1, y: (index + 1) * LINE + 3, width: width - 2, height: LINE }),
      svg("text", { x: PADDING, y: (index + 2) * LINE - 2 }, clipped(text)),
      svg("title", {}, text),
    );
  const frame = svg("rect", { class: "frame", width, height, rx: 6 });
  const name = svg("text", { class: "name", x: PADDING, y: LINE - 3 }, block.name);
  return svg(
    "g",
    { class: "block", transform: `translate(${x - width / 2} ${y - height / 2})` },
    frame,
    name,
    shownLines(block).map(row),
  );
}

/** A smooth line from the first point to the last, pulled towards those between. */
function curve(points: Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x} ${y}`;
    return index + 2 === points.length
      ? `Q${x} ${y} ${next.x} ${next.y}`
      : `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return parts.slice(0, points.length > 2 ? -1 : undefined).join("");
}

/** A jump from a block to itself, around its right side. */
function loopAround({ x, y, width, height }: Box): string {
  const [right, reach] = [x + width / 2, Math.min(height / 2 - 6, 30)];
  return `M${right} ${y + reach}c40 0 40 ${-2 * reach} 0 ${-2 * reach}`;
}

function draw({ name, blocks }: IrFunction): SVGElement {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, ranksep: 44, edgesep: 24, marginx: 44, marginy: 16 });
  for (const block of blocks) {
    const lines = shownLines(block);
    const characters = Math.max(6, ...lines.map(({ text }) => clipped(text).length));
    graph.setNode(block.name, {
      width: characters * CHARACTER + 2 * PADDING,
      height: (lines.length + 1) * LINE + PADDING,
    });
  }
  const jumps = blocks.flatMap(({ name: from, successors, lines }) =>
    [...new Set(successors)].map((to, index) => ({
      from,
      to,
      kind: lines.at(-1)?.text.startsWith("branch") ? ["taken", "not-taken"][index] : "",
    })),
  );
  for (const { from, to } of jumps) if (from !== to) graph.setEdge(from, to, {});
  dagre.layout(graph as Parameters<typeof dagre.layout>[0]);
  const boxOf = (block: string): Box => graph.node(block) as Box;
  const edges = jumps.map(({ from, to, kind }) => {
    const d = from === to ? loopAround(boxOf(from)) : curve((graph.edge(from, to) as { points: Point[] }).points);
    return svg("path", { class: classes("edge", kind), d, "marker-end": "url(#edge-head)" });
  });
  const { width, height } = graph.graph() as Box;
  const attributes = {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": `The flow graph of ${name}`,
  };
  return svg(
    "svg",
    attributes,
    arrowhead("edge-head"),
    blocks.map((block) => drawBlock(block, boxOf(block.name))),
    edges,
  );
}

export function graphView(): View {
  const area = scroller("Picture of the graph", "graph");
  const picker = functionPicker(() => self.redraw());
  const form = formPicker("optimised", () => self.redraw());
  const fit = checkbox("Fit", "Shrink the picture to fit the pane", (value) => area.classList.toggle("fitted", value));
  const key = (kind: string, text: string): HTMLElement => h("span", {}, h("i", { class: `stroke ${kind}` }), text);
  const self = view({
    title: "Flow graph",
    about: "Each box is a block that runs from top to bottom. The arrows are all the ways on, so a cycle is a loop.",
    tools: [fit.element, form.element, picker.element],
    footer: h("div", { class: "legend" }, key("taken", "if true"), key("not-taken", "if false"), key("", "otherwise")),
    question: (workspace) => inspection("ir", aboutUnit(workspace)),
    draw(forms) {
      const picked = picker.pick(form.pick(forms));
      colourLines(picked?.blocks.flatMap((block) => block.lines) ?? []);
      if (!picked) return placeholder(NO_FUNCTIONS);
      if (picked.blocks.length > MOST_BLOCKS)
        return placeholder(
          `This function has more than ${MOST_BLOCKS} blocks, too many to draw. The IR view lists them.`,
        );
      fill(area, draw(picked));
      return area;
    },
  });
  return self;
}
