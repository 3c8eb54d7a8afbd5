/** The source pane: file tabs, the language and the editor. */

import type { Language, SourceFile } from "../api/types";
import { sourceEditor } from "../editor/source";
import { type Choice, button, iconButton, markSelected, select, withArrowKeys } from "../ui/controls";
import { dialog } from "../ui/dialog";
import { fill, h } from "../ui/dom";
import { addFile, chooseLanguage, matchTarget, objection, removeFile, renameFile, unusedName } from "../work/files";
import { activeFile, update, work } from "../work/state";
import { LANGUAGES } from "../work/workspace";

function askName(title: string, initial: string, accept: (name: string) => void): void {
  dialog(title, "narrow", (close) => {
    const input = h("input", {
      class: "field",
      value: initial,
      autofocus: true,
      "aria-label": "File name",
      oninput: () => input.setCustomValidity(""),
    });
    input.setSelectionRange(0, initial.lastIndexOf("."));
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      input.setCustomValidity(objection(input.value) ?? "");
      if (!input.reportValidity()) return;
      close();
      accept(input.value);
    };
    return [
      h("form", { class: "row", onsubmit }, input, h("button", { class: "button primary" }, title)),
      h(
        "p",
        { class: "hint" },
        "The ending gives the kind: .c for C, .h for a header, .s for assembly, .py for Python. All C and assembly files are linked into one program.",
      ),
    ];
  });
}

function askToRemove({ name, text }: SourceFile): void {
  if (!text.trim()) {
    removeFile(name);
    return;
  }
  dialog(`Delete ${name}?`, "narrow", (close) => {
    const remove = (): void => {
      close();
      removeFile(name);
    };
    return [
      h("p", {}, "Its text will be gone from the explorer. A file on disk is not touched."),
      h("div", { class: "row end" }, button("Keep it", close), button("Delete", remove)),
    ];
  });
}

function tab(file: SourceFile, isActive: boolean): HTMLElement {
  const onclick = (): void => {
    update({ active: file.name });
    matchTarget();
  };
  return markSelected(h("button", { class: "tab", role: "tab", onclick }, file.name), isActive);
}

export function sourcePane(): HTMLElement {
  const tabs = withArrowKeys(h("div", { class: "tabs", role: "tablist", "aria-label": "Files" }), ".tab");
  const choices = Object.entries(LANGUAGES).map(([value, { label }]): Choice => [value, label]);
  const language = select("Language", choices, (value) => chooseLanguage(value as Language));
  const current = (): SourceFile => activeFile(work.value);
  const add = iconButton("Add a file", "plus", () => askName("Add", unusedName("c"), addFile));
  const rename = iconButton("Rename this file", "rename", () =>
    askName("Rename", current().name, (name) => renameFile(current(), name)),
  );
  const remove = iconButton("Delete this file", "close", () => askToRemove(current()));
  work.watchParts(
    ({ files, active }) => [active, ...files.flatMap((file) => [file.name, file.language])],
    ({ files, active }) => {
      fill(
        tabs,
        files.map((file) => tab(file, file.name === active)),
      );
      tabs.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
      language.set(current().language);
      remove.hidden = files.length < 2;
    },
  );
  const header = h(
    "header",
    { class: "files" },
    tabs,
    add,
    h("span", { class: "spacer" }),
    rename,
    remove,
    language.element,
  );
  return h("section", { class: "pane source", "aria-label": "Source" }, header, sourceEditor());
}
