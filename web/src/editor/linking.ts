/** Lines that belong together: what comes from one line of source shares its colour, and lights up with it. */

import type { Origin } from "../api/types";
import type { Attributes } from "../ui/dom";
import { Signal } from "../ui/signal";

const COLOURS = 7;

/** The line under the pointer, or else the one that a cursor last moved to. */
export const lit = new Signal<Origin | null>(null);
/** A line that every pane but the one that chose it should bring into view. */
export const chosen = new Signal<{ origin: Origin; by: unknown } | null>(null);
/** The lines that have something in the view beside the source, by key, each with its place among them. */
export const coloured = new Signal<ReadonlyMap<string, number>>(new Map());

export function keyOf(origin: Origin): string {
  return `${origin.line}:${origin.file}`;
}

export function isSame(first: Origin | null | undefined, second: Origin | null | undefined): boolean {
  return !!first && first.line === second?.line && first.file === second.file;
}

export function colourOf(origin: Origin): string {
  return `tint tint-${(coloured.value.get(keyOf(origin)) ?? origin.line) % COLOURS}`;
}

export function light(origin: Origin | null | undefined): void {
  if (!isSame(origin, lit.value)) lit.set(origin ?? null);
}

export function choose(origin: Origin | null | undefined, by: unknown): void {
  light(origin);
  if (origin) chosen.set({ origin, by });
}

export function colourLines(lines: { origin?: Origin | null }[]): void {
  const origins = lines.flatMap(({ origin }) => origin ?? []).sort((first, second) => first.line - second.line);
  coloured.set(new Map([...new Set(origins.map(keyOf))].map((key, index) => [key, index])));
}

/** Attributes that link a plain element, outside any editor, to a line. */
export function linkedTo(origin: Origin | null | undefined): Attributes {
  if (!origin) return {};
  return {
    "data-origin": keyOf(origin),
    onmouseenter: () => light(origin),
    onmouseleave: () => light(null),
    onclick: () => choose(origin, document),
  };
}

function elementsOf(origin: Origin | null): Element[] {
  return origin ? [...document.querySelectorAll(`[data-origin="${CSS.escape(keyOf(origin))}"]`)] : [];
}

let litElements: Element[] = [];
lit.watch((origin) => {
  litElements.forEach((element) => element.classList.remove("lit"));
  litElements = elementsOf(origin);
  litElements.forEach((element) => element.classList.add("lit"));
});
chosen.watch((choice) => {
  const inView =
    choice && choice.by !== document ? elementsOf(choice.origin).find((it) => it.closest(".follows")) : undefined;
  inView?.scrollIntoView({ block: "nearest", inline: "nearest" });
});
