/** The front end's stages: preprocessed text, tokens and the tree. */

import { foldGutter, foldKeymap, foldService } from "@codemirror/language";
import { keymap } from "@codemirror/view";
import { inspection } from "../api/client";
import type { Expansion, Line, PreprocessedLine, Token } from "../api/types";
import { colourLines, keyOf } from "../editor/linking";
import { Listing, type Row, marked } from "../editor/listing";
import { syntaxOf, tree } from "../editor/syntax";
import { checkbox } from "../ui/controls";
import { h } from "../ui/dom";
import { counted } from "../ui/format";
import { aboutUnit } from "../work/state";
import { type View, view } from "./view";

function history({ name, through, definition }: Expansion): string {
  return `From the macro ${[...through, name].join(" → ")}\n${definition}`;
}

/** Splits a list wherever neighbours have different keys. */
function runs<T>(items: T[], key: (item: T) => unknown): [T, ...T[]][] {
  const all: [T, ...T[]][] = [];
  for (const item of items) {
    const last = all.at(-1);
    if (last && key(last[0]) === key(item)) last.push(item);
    else all.push([item]);
  }
  return all;
}

function preprocessedRow({ pieces, origin, isSystem }: PreprocessedLine): Row {
  const row = marked(pieces.map(({ text, expansion }) => (expansion ? [text, "expanded", history(expansion)] : text)));
  const macros = new Set(pieces.flatMap(({ expansion }) => (expansion ? [...expansion.through, expansion.name] : [])));
  const note = macros.size > 0 ? `  // from ${[...macros].join(", ")}` : "";
  return isSystem ? { ...row, class: "faint" } : { ...row, text: row.text + note, origin, margin: String(origin.line) };
}

function headersRow(lines: PreprocessedLine[]): Row {
  const names = [...new Set(lines.map(({ origin }) => origin.file.replace(/.*\//, "")))];
  return { text: `// ${counted(lines.length, "line")} from ${names.join(", ")}`, class: "faint" };
}

export function preprocessedView(): View {
  const listing = new Listing({
    label: "Preprocessed text",
    extensions: syntaxOf("c"),
    hasMargins: true,
    isPlain: true,
  });
  let showsHeaders = false;
  const headers = checkbox("Library headers", "Also show what the library's headers bring in", (value) => {
    showsHeaders = value;
    self.redraw();
  });
  const self = view({
    title: "Preprocessed",
    about:
      "The preprocessor pastes in headers, drops comments and replaces macros. Point at marked text to see its macro.",
    tools: headers.element,
    question: (workspace) => inspection("preprocessed", aboutUnit(workspace)),
    draw(lines) {
      const parts = runs(lines, (line) => line.isSystem).map((run) =>
        run[0].isSystem && !showsHeaders ? [headersRow(run)] : run.map(preprocessedRow),
      );
      listing.show(parts.flat());
      return listing.element;
    },
  });
  return self;
}

const TOKEN_KINDS = ["keyword", "identifier", "number", "string", "character", "punctuator"];

function tokenRow(tokens: [Token, ...Token[]]): Row {
  const chip = ({ kind, text, expansion }: Token): [string, string, string] =>
    expansion ? [text, `token ${kind} expanded`, `${kind}\n${history(expansion)}`] : [text, `token ${kind}`, kind];
  const { origin } = tokens[0];
  return { ...marked(tokens.flatMap((token) => [chip(token), " "])), origin, margin: String(origin.line) };
}

export function tokensView(): View {
  const listing = new Listing({ label: "Tokens", hasMargins: true, isPlain: true });
  listing.element.classList.add("tokens");
  return view({
    title: "Tokens",
    about: "The text is cut into the words of the language. Spaces and line breaks mean nothing from here on.",
    footer: h(
      "div",
      { class: "legend" },
      TOKEN_KINDS.map((kind) => h("span", { class: `token ${kind}` }, kind)),
      h("span", { class: "token expanded" }, "from a macro"),
    ),
    question: (workspace) => inspection("tokens", aboutUnit(workspace)),
    draw(tokens) {
      listing.show(runs(tokens, ({ origin }) => keyOf(origin)).map(tokenRow));
      return listing.element;
    },
  });
}

/** Replaces indentation with the lines that join each node to its parent. */
function withBranches(nodes: Line[]): Row[] {
  const hasLater: boolean[] = [];
  const row = ({ text, origin }: Line): Row => {
    const label = text.trimStart();
    const depth = (text.length - label.length) / 2;
    const stems = Array.from({ length: depth }, (_, at) =>
      at + 1 < depth ? (hasLater[at + 1] ? "│ " : "  ") : hasLater[depth] ? "├ " : "└ ",
    );
    hasLater.length = depth;
    hasLater[depth] = true;
    return { ...marked([[stems.join(""), "branches"], label]), origin, margin: origin ? String(origin.line) : "" };
  };
  return nodes.toReversed().map(row).reverse();
}

const foldsChildren = foldService.of(({ doc }, start) => {
  const depth = (number: number): number => doc.line(number).text.search(/[^│├└ ]/);
  const line = doc.lineAt(start);
  let last = line.number;
  while (last < doc.lines && depth(last + 1) > depth(line.number)) last++;
  return last > line.number ? { from: line.to, to: doc.line(last).to } : null;
});

export function treeView(): View {
  const listing = new Listing({
    label: "Tree",
    extensions: [tree, foldsChildren, foldGutter({ openText: "▾", closedText: "▸" }), keymap.of(foldKeymap)],
    hasMargins: true,
  });
  listing.element.classList.add("tree");
  return view({
    title: "Tree",
    about:
      "The parser finds out what belongs to what, and gives each expression its type. Hidden conversions become visible.",
    question: (workspace) => inspection("tree", aboutUnit(workspace)),
    draw(nodes) {
      listing.show(withBranches(nodes));
      colourLines(nodes);
      return listing.element;
    },
  });
}
