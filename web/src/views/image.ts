/** The linked program: which file supplied each part, and the project's code with its holes filled. */

import type { Question } from "../api/client";
import type { Image, Input, Instruction } from "../api/program";
import { colourLines } from "../editor/linking";
import { Listing, type Row, marked } from "../editor/listing";
import { segments } from "../ui/controls";
import { classes, fill, h } from "../ui/dom";
import { hex, size } from "../ui/format";
import { projectOf } from "../work/state";
import { instructionParts } from "./object";
import { type View, scroller, view } from "./view";

const MOST_NAMES = 6;

function nameOf({ file, isOwn }: Input): string {
  return isOwn ? file : `library: ${file.replace(/.*\//, "")}`;
}

function inputRow(input: Input): HTMLElement {
  const names = input.symbols.slice(0, MOST_NAMES).join(", ") + (input.symbols.length > MOST_NAMES ? ", …" : "");
  const cells = [input.address, size(input.size), nameOf(input), names];
  return h(
    "tr",
    { class: classes(input.isOwn && "own") },
    cells.map((text) => h("td", {}, text)),
  );
}

function section({ name, address, size: bytes, inputs }: Image["sections"][number]): HTMLElement {
  const share = (input: Input): HTMLElement => {
    const element = h("i", { class: classes(input.isOwn && "own"), title: `${nameOf(input)}, ${size(input.size)}` });
    element.style.flexGrow = String(input.size);
    return element;
  };
  const summary = h(
    "summary",
    {},
    h("code", {}, name),
    h("span", { class: "hint" }, `${size(bytes)} at ${address}`),
    h("div", { class: "shares" }, inputs.map(share)),
  );
  return h(
    "details",
    { open: name !== ".eh_frame" && inputs.some(({ isOwn }) => isOwn) },
    summary,
    h("table", {}, inputs.map(inputRow)),
  );
}

function codeRows(code: Instruction[]): Row[] {
  const width = Math.min(
    code.reduce((most, { bytes }) => Math.max(most, bytes.length), 0),
    8,
  );
  return code.flatMap(({ label, address, bytes, text, origin }) => [
    ...(label ? [marked([[`${label}:`, "tok-labelName"]])] : []),
    {
      ...marked([
        "  ",
        [
          bytes
            .map((byte) => `${hex(byte, 2)} `)
            .join("")
            .padEnd(3 * width),
          "bytes",
        ],
        " ",
        ...instructionParts(text),
      ]),
      origin,
      margin: address,
    },
  ]);
}

export function imageView(): View {
  const area = scroller("Sections", "image");
  const listing = new Listing({ label: "Linked code", hasMargins: true });
  let part = "sections";
  const parts = segments(
    "What to show",
    [
      ["sections", "Sections"],
      ["code", "Your code"],
    ],
    (value) => {
      part = value;
      self.redraw();
    },
  );
  parts.set(part);
  const self = view({
    title: "Linked",
    about:
      "The linker joins your objects with what they need of the C library, gives everything an address, and fills the holes.",
    tools: parts.element,
    question: (workspace): Question<Image> => ({ path: "job", body: { job: "image", project: projectOf(workspace) } }),
    draw({ entry, sections, code }) {
      colourLines(part === "code" ? code : []);
      if (part === "code") {
        listing.show(codeRows(code));
        return listing.element;
      }
      fill(
        area,
        sections.map(section),
        h("p", { class: "hint" }, `The program starts at address ${entry}. Your own parts are in blue.`),
      );
      return area;
    },
  });
  return self;
}
