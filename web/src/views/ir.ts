/** The IR as text. */

import { inspection } from "../api/client";
import type { Ir, IrFunction } from "../api/types";
import { colourLines } from "../editor/linking";
import { Listing, type Row } from "../editor/listing";
import { ir } from "../editor/syntax";
import { placeholder, segments } from "../ui/controls";
import { aboutUnit } from "../work/state";
import { NO_FUNCTIONS, type View, view } from "./view";

/** A choice between the IR before and after the optimiser, which is offered only if that has run. */
export function formPicker(
  initial: keyof Ir,
  changed: () => void,
): { element: HTMLElement; pick(forms: Ir): IrFunction[] } {
  let form = initial;
  const control = segments(
    "Before or after the passes",
    [
      ["lowered", "Before passes"],
      ["optimised", "After"],
    ],
    (value) => {
      form = value as keyof Ir;
      changed();
    },
  );
  control.set(form);
  return {
    element: control.element,
    pick(forms) {
      control.element.hidden = !forms.optimised;
      return forms[form] ?? forms.lowered;
    },
  };
}

function rowsOf({ heading, blocks }: IrFunction): Row[] {
  const body = blocks.flatMap(({ name, lines }) => [
    { text: `${name}:` },
    ...lines.map((line) => ({ ...line, text: `    ${line.text}` })),
  ]);
  return [...heading, ...body, { text: "}" }, { text: "" }];
}

export function irView(): View {
  const listing = new Listing({ label: "IR listing", extensions: ir });
  const form = formPicker("lowered", () => self.redraw());
  const self = view({
    title: "IR",
    about:
      "The intermediate representation: simple steps that suit any machine. Each value (v) is set once, in a block (b).",
    tools: form.element,
    question: (workspace) => inspection("ir", aboutUnit(workspace)),
    draw(forms) {
      const rows = form.pick(forms).flatMap(rowsOf);
      listing.show(rows);
      colourLines(rows);
      return rows.length > 0 ? listing.element : placeholder(NO_FUNCTIONS);
    },
  });
  return self;
}
