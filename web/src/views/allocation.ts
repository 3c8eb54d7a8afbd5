/** Live ranges: a lane for each register beside the instructions, with a bar wherever it holds a value. */

import { inspection } from "../api/client";
import type { Allocation, RangePart } from "../api/types";
import { colourLines, colourOf, linkedTo } from "../editor/linking";
import { placeholder } from "../ui/controls";
import { classes, fill, h } from "../ui/dom";
import { counted } from "../ui/format";
import { aboutUnit } from "../work/state";
import { compact } from "./assembly";
import { NO_FUNCTIONS, type View, functionPicker, needsOptimiser, scroller, view } from "./view";

const MOST_LINES = 3000;

interface Lane {
  name: string;
  isSpill: boolean;
  parts: RangePart[];
}

/** Registers in order of name, then as many lanes of the stack as are ever in use at once. */
function lanesOf(parts: RangePart[]): Lane[] {
  const lanes: Lane[] = [];
  for (const part of parts.toSorted((first, second) => first.start - second.start)) {
    const suits = (lane: Lane): boolean =>
      part.register ? lane.name === part.register : lane.isSpill && (lane.parts.at(-1)?.end ?? 0) <= part.start;
    const lane = lanes.find(suits);
    if (lane) lane.parts.push(part);
    else lanes.push({ name: part.register ?? "stack", isSpill: !part.register, parts: [part] });
  }
  return lanes.sort(
    (first, second) =>
      Number(first.isSpill) - Number(second.isSpill) || first.name.localeCompare(second.name, "en", { numeric: true }),
  );
}

function bar({ value, origin, register, start, end }: RangePart, area: HTMLElement): HTMLElement {
  const title = `Value ${value}${origin ? `, made by line ${origin.line},` : ""} is ${register ? `in ${register}` : "spilled to the stack"}`;
  const element = h(
    "div",
    {
      class: classes("bar", !register && "spilled", origin && colourOf(origin)),
      "data-value": value,
      title,
      ...linkedTo(origin),
    },
    end - start > 1 && String(value),
  );
  element.style.setProperty("--start", String(start));
  element.style.setProperty("--length", String(end - start));
  const markKin = (isOn: boolean): void =>
    area.querySelectorAll(`[data-value="${value}"]`).forEach((it) => it.classList.toggle("kin", isOn));
  element.addEventListener("mouseenter", () => markKin(true));
  element.addEventListener("mouseleave", () => markKin(false));
  return element;
}

function chart({ lines, parts }: Allocation, area: HTMLElement): HTMLElement {
  const code = lines.map(({ text, origin }) =>
    h("div", { class: classes("code-line", origin && colourOf(origin)), ...linkedTo(origin) }, compact(text)),
  );
  const lane = ({ name, isSpill, parts: held }: Lane): HTMLElement =>
    h(
      "div",
      { class: classes("lane", isSpill && "spill") },
      h("div", { class: "head" }, name),
      h(
        "div",
        { class: "track" },
        held.map((part) => bar(part, area)),
      ),
    );
  return h(
    "div",
    { class: "ranges" },
    h("div", { class: "code" }, h("div", { class: "head" }, "Instruction"), code),
    lanesOf(parts).map(lane),
  );
}

export function allocationView(): View {
  const area = scroller("Live ranges", "");
  const summary = h("span", { class: "hint" });
  const picker = functionPicker(() => self.redraw());
  const self = view({
    title: "Registers",
    about:
      "Each bar is a value, from where it is made to its last use. One that finds no register is spilled to the stack.",
    tools: [summary, picker.element],
    question: (workspace) => inspection("allocation", aboutUnit(workspace)),
    draw(functions, { level }) {
      const picked = picker.pick(functions);
      const count = (parts: RangePart[]): number => new Set(parts.map(({ value }) => value)).size;
      fill(
        summary,
        picked &&
          `${counted(count(picked.parts), "value")}, ${count(picked.parts.filter(({ register }) => !register))} spilled`,
      );
      colourLines(picked?.lines ?? []);
      if (level === "0" && !picked)
        return needsOptimiser(
          "At -O0 every variable stays on the stack, and no register keeps a value beyond its statement.",
        );
      if (!picked) return placeholder(NO_FUNCTIONS);
      if (picked.lines.length > MOST_LINES)
        return placeholder(`This function has more than ${MOST_LINES} instructions, too many to draw.`);
      fill(area, chart(picked, area));
      return area;
    },
  });
  return self;
}
