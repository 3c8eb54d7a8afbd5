/** What the source editor and the read-only listings share. */

import { standardKeymap } from "@codemirror/commands";
import { syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { type Extension, type Line, type Range, StateEffect } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Origin } from "../api/types";
import { choose, light } from "./linking";

export const common: Extension = [
  syntaxHighlighting(classHighlighter),
  search({ top: true }),
  keymap.of([...standardKeymap, ...searchKeymap]),
];

const repainting = StateEffect.define();
const waiting = new WeakSet<EditorView>();

/** Has the lines painted again. It waits a moment, because it is often called during another update. */
export function repaint(view: EditorView): void {
  if (waiting.has(view)) return;
  waiting.add(view);
  queueMicrotask(() => {
    waiting.delete(view);
    view.dispatch({ effects: repainting.of(null) });
  });
}

export function isRepaint(update: ViewUpdate): boolean {
  return update.transactions.some(({ effects }) => effects.some((effect) => effect.is(repainting)));
}

export function lineClass(line: Line, name: string): Range<Decoration>[] {
  return name ? [Decoration.line({ class: name }).range(line.from)] : [];
}

/** Decorates only the lines on screen, so that the length of the text does not matter. */
export function painter(paint: (line: Line) => Range<Decoration>[]): Extension {
  const build = ({ state: { doc }, viewport }: EditorView): DecorationSet => {
    const [first, last] = [doc.lineAt(viewport.from).number, doc.lineAt(viewport.to).number];
    return Decoration.set(
      Array.from({ length: last - first + 1 }, (_, index) => paint(doc.line(first + index))).flat(),
      true,
    );
  };
  const plugin = (view: EditorView): { decorations: DecorationSet; update(update: ViewUpdate): void } => ({
    decorations: build(view),
    update(update) {
      if (update.docChanged || update.viewportChanged || isRepaint(update)) this.decorations = build(update.view);
    },
  });
  return ViewPlugin.define(plugin, { decorations: ({ decorations }) => decorations });
}

/** Makes the pointer and the cursor light up the origins of the lines that they are on. */
export function pointing(originOf: (line: number) => Origin | null | undefined): Extension {
  return [
    EditorView.domEventHandlers({
      mousemove({ clientY }, view) {
        const height = clientY - view.documentTop;
        const block = view.lineBlockAtHeight(height);
        light(height <= block.bottom ? originOf(view.state.doc.lineAt(block.from).number) : null);
      },
      mouseleave: () => light(null),
    }),
    EditorView.updateListener.of(({ view, state, transactions }) => {
      if (transactions.some((it) => it.isUserEvent("select")))
        choose(originOf(state.doc.lineAt(state.selection.main.head).number), view);
    }),
  ];
}

/** Scrolls a line to the middle, unless it is comfortably on screen already. */
export function reveal(view: EditorView, number: number): void {
  queueMicrotask(() => {
    if (number < 1 || number > view.state.doc.lines) return;
    const { from } = view.state.doc.line(number);
    const [{ top, bottom, height }, { scrollTop, clientHeight }] = [view.lineBlockAt(from), view.scrollDOM];
    if (top >= scrollTop && bottom + 2 * height <= scrollTop + clientHeight) return;
    view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "center", x: "nearest" }) });
  });
}
