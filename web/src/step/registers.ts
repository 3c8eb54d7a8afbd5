/** The registers. Where a machine has windows, they are drawn overlapping. */

import type { Register, Snapshot, Windows } from "../api/program";
import { explainFor } from "../editor/explaining";
import { type Child, classes, fill, h } from "../ui/dom";
import { counted } from "../ui/format";
import { projectOf, work } from "../work/state";
import { type Panel, framed } from "./panel";

const LARGEST_DECIMAL = 0xffff;

const explain = explainFor(() => projectOf(work.value));

/** A small number reads best in decimal, and anything else is likely to be an address. */
function reading({ group, digits, meaning }: Register): string {
  if (group === "general") return Math.abs(Number(meaning)) <= LARGEST_DECIMAL ? meaning : `0x${digits}`;
  return meaning.replace(/^double (.*), float.*/, "$1") || `0x${digits}`;
}

function drawRegister(register: Register): HTMLElement {
  const { name, digits, meaning, hasChanged } = register;
  const title = `${name} = 0x${digits}${meaning && ` = ${meaning}`}`;
  const onmouseenter = (): void =>
    void explain("", name).then((help) => (element.title = [title, help?.register].filter(Boolean).join("\n")));
  const attributes = { class: classes("register", hasChanged && "changed"), "data-name": name, title, onmouseenter };
  const element = h(
    "div",
    attributes,
    h("span", { class: "name" }, name),
    h("span", { class: "value" }, reading(register)),
  );
  return element;
}

function band(kind: string, title: string, content?: Child): HTMLElement {
  return h("div", { class: `window-band ${kind}` }, h("h4", {}, title), content);
}

/** The general registers are the globals, outputs, locals and inputs, eight of each. */
function drawWindows(general: Register[], { count, current, resident }: Windows): Child {
  const eight = (group: number): Child => general.slice(8 * group, 8 * group + 8).map(drawRegister);
  const [, caller, ...older] = resident;
  const summary = (kind: string, title: string, values: string[]): HTMLElement => {
    const element = band(kind, title);
    element.title = values.map((digits) => `0x${digits}`).join(" ");
    return element;
  };
  const windows = h(
    "div",
    { class: "windows" },
    caller && [
      h("div", { class: "span caller" }, `window ${(current + 1) % count}`),
      summary("older in", "caller's in", caller[2]),
      summary("older local", "caller's local", caller[1]),
    ],
    h("div", { class: "span current" }, `window ${current} (current)`),
    band("shared", caller ? "in = caller's out" : "in", eight(3)),
    band("own local", "local", eight(2)),
    band("own out", "out = callee's in", eight(1)),
  );
  return [
    older.length > 0 && h("p", { class: "hint" }, `${counted(older.length, "older window")}, of ${count} in all`),
    windows,
    band("global", "global", eight(0)),
  ];
}

export function registersPanel(): Panel {
  const list = h("div", { class: "scroller", tabindex: 0 });
  const element = framed("registers", "Registers", null, list);
  const draw = ({ registers, windows, address }: Snapshot, before: Snapshot | null): void => {
    const marked = registers.map((it) => ({ ...it, hasChanged: it.hasChanged && before !== null }));
    const group = (wanted: string): Register[] => marked.filter((it) => it.group === wanted);
    const inUse = (all: Register[]): Register[] => all.filter((it) => it.hasChanged || it.digits !== "0");
    const general = group("general");
    const counter: Register = { name: "pc", group: "special", digits: address, meaning: "", hasChanged: false };
    element.classList.toggle("windowed", windows !== null);
    fill(
      list,
      windows ? drawWindows(general, windows) : general.map(drawRegister),
      h("hr"),
      [counter, ...group("flags"), ...inUse(group("float")), ...inUse(group("special"))].map(drawRegister),
    );
  };
  return { element, draw };
}
