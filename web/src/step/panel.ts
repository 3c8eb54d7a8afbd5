import type { Snapshot } from "../api/program";
import { type Child, h } from "../ui/dom";

export interface Panel {
  element: HTMLElement;
  /** `before` is the state that the last motion started from, for marking what it changed. */
  draw(now: Snapshot, before: Snapshot | null): void;
}

export function framed(kind: string, title: string, tools: Child, ...content: Child[]): HTMLElement {
  return h(
    "div",
    { class: `panel ${kind}`, role: "group", "aria-label": title },
    h("header", {}, h("h3", {}, title), tools),
    content,
  );
}
