/** The editor. Each file keeps its own cursor and history while another is shown. */

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text, findColumn } from "@codemirror/state";
import {
  EditorView,
  type ViewUpdate,
  drawSelection,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import type { Message, Origin, SourceFile } from "../api/types";
import { classes, h } from "../ui/dom";
import { Signal } from "../ui/signal";
import { changeFile } from "../work/files";
import { activeFile, generation, projectOf, update, work } from "../work/state";
import { breakpointGutter } from "./breakpoints";
import { common, lineClass, painter, pointing, repaint, reveal } from "./common";
import { explainFor, hoverHelp } from "./explaining";
import { chosen, colourOf, coloured, isSame, keyOf, lit } from "./linking";
import { syntaxOf } from "./syntax";

/** What is to be underlined. */
export const problems = new Signal<Message[]>([]);
/** The line at which a stepped program stands. */
export const standing = new Signal<Origin | null>(null);

function toggleBreakpoint(origin: Origin): void {
  const others = work.value.breakpoints.filter((it) => !isSame(it, origin));
  update({ breakpoints: others.length < work.value.breakpoints.length ? others : [...others, origin] });
}

/** Records an edit, and moves the file's breakpoints with their lines. */
function edited(name: string, { changes, startState, state }: ViewUpdate): void {
  const moved = ({ file, line }: Origin): Origin => {
    if (file !== name || line < 1 || line > startState.doc.lines) return { file, line };
    return { file, line: state.doc.lineAt(changes.mapPos(startState.doc.line(line).from, 1)).number };
  };
  update({ files: changeFile(name, { text: state.doc.toString() }), breakpoints: work.value.breakpoints.map(moved) });
}

function stateOf({ name, language, text }: SourceFile): EditorState {
  const at = (line: number): Origin => ({ file: name, line });
  const namesOf = (origin: Origin): string =>
    classes(
      coloured.value.has(keyOf(origin)) && colourOf(origin),
      isSame(origin, lit.value) && "lit",
      isSame(origin, standing.value) && "standing",
    );
  const extensions = [
    breakpointGutter(
      (line) => work.value.breakpoints.some((it) => isSame(it, at(line))),
      (line) => toggleBreakpoint(at(line)),
    ),
    [lineNumbers(), highlightActiveLineGutter(), highlightSpecialChars(), drawSelection()],
    [
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      indentUnit.of(language === "assembly" ? "\t" : "    "),
    ],
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
    common,
    syntaxOf(language),
    language === "assembly" ? [EditorState.tabSize.of(8), hoverHelp(explainFor(() => projectOf(work.value)))] : [],
    EditorView.contentAttributes.of({ "aria-label": "Source code" }),
    painter((line) => lineClass(line, namesOf(at(line.number)))),
    pointing(at),
    EditorView.updateListener.of((change) => {
      if (change.docChanged) edited(name, change);
    }),
  ];
  return EditorState.create({ doc: text, extensions });
}

function underlines(messages: Message[], name: string, doc: Text): Diagnostic[] {
  return messages.flatMap(({ severity, text, help, place, notes }) => {
    // A fault in a macro or a header is also marked where this file brings it in.
    const here = [place, ...notes.map((note) => note.place)].find((it) => it?.file === name);
    if (!here || here.line < 1 || here.line > doc.lines) return [];
    const line = doc.line(here.line);
    const from = line.from + findColumn(line.text, here.column - 1, 8);
    const to = Math.min(from + here.excerpt[1].length, line.to);
    const range = from < to ? { from, to } : { from: Math.max(from - 1, line.from), to: from };
    return [{ ...range, severity: severity === "note" ? "info" : severity, message: help ? `${text}\n${help}` : text }];
  });
}

export function sourceEditor(): HTMLElement {
  const element = h("div", { class: "editor" });
  const view = new EditorView({ parent: element });
  const parked = new Map<string, EditorState>();
  let shown = "";
  const underline = (): void =>
    view.dispatch(setDiagnostics(view.state, underlines(problems.value, work.value.active, view.state.doc)));
  const show = (): void => {
    const file = activeFile(work.value);
    const key = `${generation.value} ${file.language} ${file.name}`;
    if (key === shown) return;
    parked.set(shown, view.state);
    shown = key;
    const earlier = parked.get(key);
    view.setState(earlier?.doc.toString() === file.text ? earlier : stateOf(file));
    view.dispatch({ scrollIntoView: true });
    underline();
  };
  const goTo = (origin: Origin): void => {
    if (!work.value.files.some(({ name }) => name === origin.file)) return;
    if (work.value.active !== origin.file) update({ active: origin.file });
    reveal(view, origin.line);
  };
  work.watch(show);
  generation.watch(() => {
    parked.clear();
    show();
  });
  problems.watch(underline);
  for (const signal of [lit, coloured, standing]) signal.watch(() => repaint(view));
  work.watchParts(
    (it) => it.breakpoints.map(keyOf),
    () => repaint(view),
  );
  chosen.watch((choice) => {
    if (choice && choice.by !== view) goTo(choice.origin);
  });
  standing.watch((origin) => {
    if (origin && !view.hasFocus) goTo(origin);
  });
  return element;
}
