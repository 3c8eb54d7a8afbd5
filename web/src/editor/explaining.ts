/** Plain words for the instruction or register under the pointer, or at the cursor. */

import type { Extension } from "@codemirror/state";
import { EditorView, type Tooltip, hoverTooltip } from "@codemirror/view";
import { ask } from "../api/client";
import type { Help, Project } from "../api/types";
import { type Child, fill, h } from "../ui/dom";

export type Explain = (line: string, word: string) => Promise<Help | null>;

/** Asks the server, which has the targets' tables. */
export function explainFor(project: () => Project): Explain {
  return async (line, word) =>
    (await ask<Help>({ path: "job", body: { job: "explain", project: { ...project(), files: [] }, line, word } }))
      .result;
}

async function explanationAt(
  view: EditorView,
  position: number,
  explain: Explain,
): Promise<{ from: number; to: number; content: Child } | null> {
  const line = view.state.doc.lineAt(position);
  const covers = ({ index, 0: text }: RegExpExecArray): boolean =>
    index <= position - line.from && position - line.from <= index + text.length;
  const { index, 0: word } = [...line.text.matchAll(/[%$]?[\w.]+/g)].find(covers) ?? {
    index: position - line.from,
    0: "",
  };
  const help = await explain(line.text, word);
  const place = { from: line.from + index, to: line.from + index + word.length };
  if (help?.register) return { ...place, content: [h("p", {}, h("code", {}, word), " ", help.register)] };
  if (!help?.instruction) return null;
  const { meaning, effect } = help.instruction;
  const name = /[a-z][\w.]*(?=\s|,|$)/i.exec(line.text)?.[0];
  return {
    ...place,
    content: [h("p", {}, h("code", {}, name), " ", meaning), effect && h("p", { class: "effect" }, effect)],
  };
}

export function hoverHelp(explain: Explain): Extension {
  const tooltip = async (view: EditorView, position: number): Promise<Tooltip | null> => {
    const found = await explanationAt(view, position, explain);
    return (
      found && {
        pos: found.from,
        end: found.to,
        create: () => ({ dom: h("div", { class: "explanation", role: "tooltip" }, found.content) }),
      }
    );
  };
  return hoverTooltip(tooltip, { hoverTime: 250, hideOnChange: true });
}

/** A strip that explains what the cursor is on, for those without a pointer. */
export function cursorHelp(explain: Explain): { element: HTMLElement; extension: Extension } {
  const hint = (): Child =>
    h("p", { class: "hint" }, "Point at an instruction or a register, or move the cursor to it, to see what it does.");
  const element = h("div", { class: "explanation strip", "aria-live": "polite" }, hint());
  let latest = 0;
  const extension = EditorView.updateListener.of(({ view, selectionSet, docChanged }) => {
    if (!selectionSet && !docChanged) return;
    const turn = ++latest;
    const found = selectionSet ? explanationAt(view, view.state.selection.main.head, explain) : Promise.resolve(null);
    void found.then((it) => {
      if (turn === latest) fill(element, it?.content ?? hint());
    });
  });
  return { element, extension };
}
