/** Read-only lines of any number, linked to the source. Most views are one of these. */

import { type ChangeSpec, EditorState, type Extension, type Line, type Range } from "@codemirror/state";
import { Decoration, EditorView, drawSelection, highlightActiveLine, lineNumbers } from "@codemirror/view";
import type { Origin } from "../api/types";
import { classes, h } from "../ui/dom";
import { common, lineClass, painter, pointing, repaint, reveal } from "./common";
import { chosen, colourOf, coloured, isSame, lit } from "./linking";

export interface Mark {
  from: number;
  to: number;
  class: string;
  title?: string;
}

export interface Row {
  text: string;
  origin?: Origin | null;
  class?: string;
  marks?: Mark[];
  /** What the margin says, in a listing that has no line numbers. */
  margin?: string;
}

interface Options {
  label: string;
  extensions?: Extension;
  /** Rows bring their own margins. */
  hasMargins?: boolean;
  /** Rows light up with their source lines, but do not take their colours. */
  isPlain?: boolean;
}

/** Joins texts into a row, marking those that come with a class. */
export function marked(parts: (string | [text: string, name: string, title?: string])[]): Row {
  const row = { text: "", marks: [] as Mark[] };
  for (const part of parts) {
    const [text, name, title] = typeof part === "string" ? [part] : part;
    if (name && text) row.marks.push({ from: row.text.length, to: row.text.length + text.length, class: name, title });
    row.text += text;
  }
  return row;
}

/** The one change that leaves what two texts share at either end. */
function difference(old: string, text: string): ChangeSpec {
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (end < most - start && old[old.length - 1 - end] === text[text.length - 1 - end]) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}

export class Listing {
  readonly element = h("div", { class: "listing" });
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private rows: Row[] = [];

  constructor(private readonly options: Options) {
    const margin = (line: number): string => (options.hasMargins ? (this.rows[line - 1]?.margin ?? "") : String(line));
    this.extensions = [
      options.extensions ?? [],
      common,
      EditorState.readOnly.of(true),
      EditorState.tabSize.of(8),
      EditorState.lineSeparator.of("\n"),
      EditorView.contentAttributes.of({ "aria-label": options.label, inputmode: "none" }),
      drawSelection(),
      highlightActiveLine(),
      lineNumbers({ formatNumber: margin }),
      painter((line) => this.paint(line)),
      pointing((line) => this.rows[line - 1]?.origin),
    ];
    this.view = new EditorView({ parent: this.element, extensions: this.extensions });
    const repaintIfShown = (): void => {
      if (this.element.isConnected) repaint(this.view);
    };
    for (const signal of [lit, coloured]) signal.watch(repaintIfShown);
    chosen.watch((choice) => {
      if (choice && choice.by !== this.view && this.element.isConnected)
        this.reveal((row) => isSame(row.origin, choice.origin));
    });
  }

  /** Replaces only what differs, so that the reader keeps their place. */
  show(rows: Row[]): void {
    const text = rows.map((row) => row.text.replaceAll("\n", " ")).join("\n");
    this.rows = rows;
    if (!this.element.isConnected) {
      // Off the page an editor cannot tell how much is in view, and would draw every line of a change.
      this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
      return;
    }
    const [{ doc }, { scrollTop }] = [this.view.state, this.view.scrollDOM];
    // The margin is redrawn only with the text, so a listing that has margins of its own is replaced whole.
    const changes = this.options.hasMargins
      ? { from: 0, to: doc.length, insert: text }
      : difference(doc.toString(), text);
    this.view.dispatch({ changes });
    this.view.scrollDOM.scrollTop = scrollTop;
    repaint(this.view);
  }

  reveal(isWanted: (row: Row) => boolean): void {
    reveal(this.view, this.rows.findIndex(isWanted) + 1);
  }

  private paint(line: Line): Range<Decoration>[] {
    const row = this.rows[line.number - 1];
    if (!row) return [];
    const names = classes(
      row.class,
      row.origin && !this.options.isPlain && colourOf(row.origin),
      isSame(row.origin, lit.value) && "lit",
    );
    const mark = ({ from, to, class: name, title }: Mark): Range<Decoration> =>
      Decoration.mark({ class: name, attributes: title ? { title } : {} }).range(line.from + from, line.from + to);
    return [...lineClass(line, names), ...(row.marks ?? []).map(mark)];
  }
}
