/** The compiler's messages, and a program's troubles. Each place is a button that leads to its line. */

import type { Message, Origin, Trouble } from "../api/types";
import { linkedTo } from "../editor/linking";
import { h } from "../ui/dom";
import { work } from "../work/state";

function placeButton(origin: Origin): HTMLElement {
  return h("button", { class: "place", ...linkedTo(origin) }, `${origin.file}:${origin.line}`);
}

function advice(text: string): HTMLElement {
  return h("p", { class: "help" }, h("strong", {}, "help"), " ", text);
}

export function message({ severity, text, place, option, help, notes }: Message): HTMLElement {
  const [before = "", meant = "", after = ""] = place?.excerpt ?? [];
  return h(
    "div",
    { class: `message ${severity}` },
    h(
      "p",
      {},
      h("strong", {}, severity),
      " ",
      place && [placeButton(place), " "],
      text,
      option && h("span", { class: "hint" }, ` [${option}]`),
    ),
    before + meant + after && h("pre", {}, before.trimStart(), h("mark", {}, meant || " "), after),
    help && advice(help),
    notes.map(message),
  );
}

/** The innermost call that is in the user's own files. */
function blamed({ stack }: Trouble): Origin | undefined {
  return stack.flatMap(({ origin }) =>
    origin && work.value.files.some(({ name }) => name === origin.file) ? [origin] : [],
  )[0];
}

/** A trouble as the editor underlines it: its whole line. */
export function asMessage(it: Trouble, severity: Message["severity"]): Message {
  const origin = blamed(it);
  const line =
    work.value.files.find(({ name }) => name === origin?.file)?.text.split("\n")[(origin?.line ?? 0) - 1] ?? "";
  const indent = line.slice(0, line.length - line.trimStart().length);
  const column = 1 + indent.replaceAll("\t", " ".repeat(8)).length;
  const place: Message["place"] = origin ? { ...origin, column, excerpt: [indent, line.trim(), ""] } : null;
  return { severity, text: it.text, place, option: null, help: null, notes: [] };
}

export function trouble(label: string, severity: Message["severity"], it: Trouble): HTMLElement {
  const origin = blamed(it);
  const calls = it.stack.map((call) =>
    h("li", {}, "in ", h("code", {}, call.function), call.origin && [" at ", placeButton(call.origin)]),
  );
  return h(
    "div",
    { class: `message ${severity}` },
    h("p", {}, h("strong", {}, label), " ", origin && [placeButton(origin), " "], it.text),
    calls.length > 1 && h("ol", {}, calls),
    it.help && advice(it.help),
    it.notes.map((note) => trouble("note", "note", note)),
  );
}
