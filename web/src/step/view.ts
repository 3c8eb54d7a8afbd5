/** Stepping. The server keeps the program; this asks it to move, and has each panel draw what it then sees. */

import { ask } from "../api/client";
import type { Snapshot } from "../api/program";
import type { Answer } from "../api/types";
import { standing } from "../editor/source";
import { message } from "../panes/messages";
import { stepped } from "../panes/output";
import { fill, h } from "../ui/dom";
import type { View } from "../views/view";
import { aboutRun, work } from "../work/state";
import { codePanel } from "./code";
import { type Move, controls } from "./controls";
import { memoryPanel } from "./memory";
import { objectsPanel } from "./objects";
import { registersPanel } from "./registers";

/** A key that is held down must not leave a long queue behind. */
const MOST_WAITING = 12;

function runKey(): string {
  return JSON.stringify(aboutRun(work.value));
}

export function stepView(): View {
  const session = Math.random().toString(36).slice(2);
  /** The run that is on screen, and the state of it that was last drawn. */
  let shown: { key: string; snapshot: Snapshot | null } | undefined;
  let [queue, waiting, isOpen] = [Promise.resolve(), 0, false];

  const bar = controls((move) => enqueue(move));
  const memory = memoryPanel(() => enqueue("stay"));
  const panels = [bar, codePanel(), memory, registersPanel(), objectsPanel()];
  const notice = h("div", { class: "notice", hidden: true });
  const body = h(
    "div",
    { class: "machine" },
    panels.slice(1).map((panel) => panel.element),
  );

  const draw = ({ result, messages }: Answer<Snapshot>, key: string, hasMoved: boolean): void => {
    const before = hasMoved && shown?.key === key ? shown.snapshot : null;
    shown = { key, snapshot: result };
    notice.hidden = result !== null;
    body.classList.toggle("stale", result === null);
    fill(
      notice,
      messages
        .filter(({ severity }) => severity === "error")
        .slice(0, 1)
        .map(message),
    );
    stepped.set({ result: result?.progress ?? null, messages });
    if (result) for (const panel of panels) panel.draw(result, before);
    if (result && (hasMoved || work.value.position >= 0)) work.set({ ...work.value, position: result.position });
    standing.set(result?.origin ?? null);
  };
  const perform = async (move: Move | "stay" | "restart"): Promise<void> => {
    if (move === "restart") work.set({ ...work.value, position: -1 });
    const [{ breakpoints, position }, key] = [work.value, runKey()];
    const request = {
      job: "step",
      ...aboutRun(work.value),
      ...(typeof move === "string" ? { isBackwards: false } : move),
      breakpoints,
      position: position < 0 ? null : position,
      watch: memory.expression(),
      wantsListings: shown?.key !== key || !shown.snapshot,
    };
    const answer = await ask<Snapshot>({ path: `session/${session}`, body: request });
    if (isOpen && key === runKey()) draw(answer, key, typeof move !== "string");
  };
  const enqueue = (move: Move | "stay" | "restart"): void => {
    if (waiting >= MOST_WAITING && move !== "stay") return;
    element.ariaBusy = String(++waiting > 0);
    queue = queue
      .then(() => perform(move))
      .catch(reportError)
      .finally(() => (element.ariaBusy = String(--waiting > 0)));
  };

  const element = h(
    "section",
    { class: "pane step", "aria-label": "Step" },
    bar.element,
    h("div", { class: "showing" }, body, notice),
  );
  return {
    element,
    refresh({ position }) {
      const { position: drawn, start } = shown?.snapshot ?? {};
      const isCurrent =
        isOpen &&
        shown?.key === runKey() &&
        (waiting > 0 || drawn === undefined || drawn === (position < 0 ? start : position));
      isOpen = true;
      if (!isCurrent) enqueue("stay");
    },
    leave() {
      isOpen = false;
      standing.set(null);
      stepped.set(null);
    },
  };
}
