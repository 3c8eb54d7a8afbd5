/** The margin in which breakpoints are set, by a click or with F9. */

import type { Extension } from "@codemirror/state";
import { type EditorView, GutterMarker, gutter, keymap } from "@codemirror/view";
import { h } from "../ui/dom";
import { isRepaint } from "./common";

class Dot extends GutterMarker {
  constructor(private readonly isSet: boolean) {
    super();
  }

  override toDOM(): Node {
    return h("span", {
      class: this.isSet ? "breakpoint set" : "breakpoint",
      title: `${this.isSet ? "Remove" : "Set"} a breakpoint (F9)`,
    });
  }
}

const [SET, UNSET] = [new Dot(true), new Dot(false)];

export function breakpointGutter(isSet: (line: number) => boolean, toggle: (line: number) => void): Extension {
  const toggleAt = (view: EditorView, position: number): boolean => {
    toggle(view.state.doc.lineAt(position).number);
    return true;
  };
  return [
    gutter({
      class: "breakpoints",
      lineMarker: (view, { from }) => (isSet(view.state.doc.lineAt(from).number) ? SET : UNSET),
      lineMarkerChange: isRepaint,
      domEventHandlers: { mousedown: (view, { from }) => toggleAt(view, from) },
    }),
    keymap.of([{ key: "F9", run: (view) => toggleAt(view, view.state.selection.main.head) }]),
  ];
}
