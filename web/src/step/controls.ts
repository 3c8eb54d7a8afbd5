/** The buttons and keys that move the program. Each motion has a button for either direction. */

import type { Snapshot } from "../api/program";
import { iconButton } from "../ui/controls";
import { fill, h } from "../ui/dom";
import { counted } from "../ui/format";
import { icon } from "../ui/icons";
import type { Panel } from "./panel";

export interface Move {
  motion: string;
  isBackwards: boolean;
}

const MOTIONS = [
  {
    motion: "instruction",
    label: "Instruction",
    key: "i",
    forwards: "Run one instruction",
    backwards: "Undo one instruction",
  },
  {
    motion: "line",
    label: "Line",
    key: "s",
    forwards: "Run to the next line, entering calls",
    backwards: "Go back one line",
  },
  {
    motion: "over",
    label: "Over",
    key: "n",
    forwards: "Run to the next line, over calls",
    backwards: "Go back one line, over calls",
  },
  {
    motion: "out",
    label: "Out",
    key: "f",
    forwards: "Run until this function returns",
    backwards: "Go back to this function's call",
  },
  {
    motion: "continue",
    label: "Continue",
    key: "c",
    forwards: "Run to a breakpoint, or to the end",
    backwards: "Go back to a breakpoint, or to the start",
  },
];

const PAUSES = { arrived: "", breakpoint: "Breakpoint", earliest: "At the start", interrupted: "Still running" };

function isTyping(target: EventTarget | null): boolean {
  return target instanceof Element && !!target.closest(".editor, .field, .cm-panel, select, dialog");
}

export function controls(go: (move: Move | "restart") => void): Panel {
  const pairs = MOTIONS.map(({ motion, label, key, forwards, backwards }) => {
    const attributes = (isBackwards: boolean): object => ({
      class: "button",
      "aria-label": isBackwards ? `${label} backwards` : label,
      title: isBackwards ? `${backwards} (Shift+${key.toUpperCase()})` : `${forwards} (${key.toUpperCase()})`,
      onclick: () => go({ motion, isBackwards }),
    });
    return [
      h("button", { ...attributes(true) }, icon("backward")),
      h("button", { ...attributes(false) }, label, icon("forward")),
    ] as const;
  });
  const status = h("span", { class: "hint", role: "status" });
  const restart = iconButton("Start again (R)", "restart", () => go("restart"));
  const element = h(
    "header",
    {},
    restart,
    pairs.map((pair) => h("div", { class: "pair" }, ...pair)),
    h("span", { class: "spacer" }),
    status,
  );

  window.addEventListener("keydown", (event) => {
    if (!element.isConnected || isTyping(event.target) || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const motion = MOTIONS.find((it) => it.key === key)?.motion;
    if (!motion && key !== "r") return;
    event.preventDefault();
    go(motion ? { motion, isBackwards: event.shiftKey } : "restart");
  });
  const draw = ({ position, start, pause, progress }: Snapshot): void => {
    // A button that is disabled outright would drop the keyboard's focus.
    for (const [backwards, forwards] of pairs) {
      backwards.ariaDisabled = String(position === 0);
      forwards.ariaDisabled = String(progress.ending !== null);
    }
    const state = progress.ending ? "Ended" : PAUSES[pause];
    const count = position < start ? "in the start-up code" : `${counted(position - start, "instruction")} run`;
    fill(status, state && [h("strong", {}, state), " · "], count);
  };
  return { element, draw };
}
