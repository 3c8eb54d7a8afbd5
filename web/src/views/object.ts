/** The object file: each section's bytes, with the holes that the linker will fill, and the symbols. */

import { inspection } from "../api/client";
import type { ObjectFile, ObjectRow, Relocation } from "../api/types";
import { Listing, type Row, marked } from "../editor/listing";
import { placeholder } from "../ui/controls";
import { h } from "../ui/dom";
import { counted, hex } from "../ui/format";
import { aboutUnit } from "../work/state";
import { type View, view } from "./view";

function wanted({ symbol, addend }: Relocation): string {
  return addend === 0 ? symbol : `${symbol} ${addend < 0 ? "−" : "+"} ${Math.abs(addend)}`;
}

/** A disassembled instruction, ready for `marked`. */
export function instructionParts(text: string): [string, string][] {
  const [, word = "", rest = ""] = /^\s*(\S*)\s*(.*)$/.exec(text) ?? [];
  return [
    [word.padEnd(7), "tok-keyword"],
    [` ${rest.replace(/\s+# /, "  # ")}`, ""],
  ];
}

function bytesRows({ offset, labels, bytes, text, relocations }: ObjectRow, isCode: boolean, width: number): Row[] {
  const holeAt = (at: number): Relocation | undefined =>
    relocations.find((it) => it.offset <= at && at < it.offset + it.size);
  const digits = bytes.map((byte, index): [string, string, string?] => {
    const [hole, isLast] = [holeAt(offset + index), holeAt(offset + index) !== holeAt(offset + index + 1)];
    return hole
      ? [hex(byte, 2) + (isLast ? "" : " "), "hole", `The linker fills in ${wanted(hole)} (${hole.kind})`]
      : [`${hex(byte, 2)} `, "bytes"];
  });
  const spaced = digits.flatMap((part) => (part[0].length === 2 ? [part, " "] : [part]));
  const meaning: [string, string][] = isCode ? instructionParts(text) : [[text, "tok-string"]];
  const indent = " ".repeat(3 * width + 3);
  return [
    ...labels.map((label) => marked([[`${label}:`, "tok-labelName"]])),
    {
      ...marked(["  ", ...spaced, " ".repeat(Math.max(3 * (width - bytes.length), 0) + 1), ...meaning]),
      margin: hex(offset, 4),
    },
    ...relocations.map((it) => marked([indent, [`↳ ${wanted(it)}`, "hole"], [`  ${it.kind}`, "tok-comment"]])),
  ];
}

function heading(title: string, detail: string): Row {
  return { ...marked([title, [`  ${detail}`, "tok-comment"]]), class: "heading" };
}

function rowsOf({ sections, symbols }: ObjectFile): Row[] {
  const contents = sections.flatMap(({ name, size, isCode, rows }) => {
    const width = Math.min(
      rows.reduce((most, row) => Math.max(most, row.bytes.length), 0),
      8,
    );
    const shown = rows.reduce((sum, row) => sum + row.bytes.length, 0);
    const detail =
      counted(size, "byte") +
      (shown === 0 ? " of zeros, which take no room in the file" : shown < size ? `, of which ${shown} are shown` : "");
    return [heading(name, detail), ...rows.flatMap((row) => bytesRows(row, isCode, width)), { text: "" }];
  });
  const width = symbols.reduce((most, { name }) => Math.max(most, name.length), 0);
  const names = symbols.map(({ name, section, offset, isGlobal }) => {
    const where: [string, string] = section
      ? [`${section} + ${offset}, ${isGlobal ? "offered to other files" : "private"}`, ""]
      : ["needed from another file", "hole"];
    return marked(["  ", [name.padEnd(width + 2), "tok-labelName"], where]);
  });
  return [...contents, heading("Symbols", counted(symbols.length, "name")), ...names];
}

export function objectView(): View {
  const listing = new Listing({ label: "Object bytes", hasMargins: true });
  return view({
    title: "Object",
    about:
      "The assembler turns instructions into bytes. An address that is not known yet is left as a hole for the linker.",
    footer: h(
      "div",
      { class: "legend" },
      h("span", {}, h("span", { class: "hole" }, "00 00"), " a relocation: bytes that the linker will change"),
    ),
    question: (workspace) => inspection("object", aboutUnit(workspace)),
    draw(object) {
      listing.show(rowsOf(object));
      return object.sections.length > 0 ? listing.element : placeholder("This file has no code or data yet.");
    },
  });
}
