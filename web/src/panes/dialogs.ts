/** The dialogs that the header opens. */

import { get } from "../api/client";
import { button } from "../ui/controls";
import { dialog, toast } from "../ui/dialog";
import { fill, h } from "../ui/dom";
import { COURSES } from "../work/examples";
import { languageOf } from "../work/files";
import { linkTo } from "../work/link";
import { type Recent, open, openEarlier, openLink } from "../work/saving";
import { work } from "../work/state";
import { revive } from "../work/workspace";

function card(title: string, note: string, close: () => void, action: () => void): HTMLElement {
  const onclick = (): void => {
    close();
    action();
  };
  return h("button", { class: "card", onclick }, h("strong", {}, title), h("span", {}, note));
}

export function showExamples(): void {
  dialog("Examples", "wide", (close) => [
    COURSES.map(({ title, examples }) => [
      h("h3", {}, title),
      h(
        "div",
        { class: "cards" },
        examples.map(({ note, workspace }) => card(workspace.title, note, close, () => open(workspace))),
      ),
    ]),
    h("p", { class: "hint" }, "What you have now is not lost: you will find it under Open."),
  ]);
}

async function openFiles(chosen: File[]): Promise<void> {
  const files = await Promise.all(
    chosen.map(async (file) => ({ name: file.name, language: languageOf(file.name), text: await file.text() })),
  );
  const { target, level } = work.value;
  if (files.length > 0) open(revive({ files, target, level }));
}

export function showOpen(): void {
  dialog("Open", "narrow", (close) => {
    const link = h("input", { class: "field", "aria-label": "Link", placeholder: "vitric:1:…", autofocus: true });
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      close();
      openLink(link.value);
    };
    const picker = h("input", {
      type: "file",
      multiple: true,
      accept: ".c,.h,.s,.S,.py",
      hidden: true,
      onchange: () => void openFiles([...(picker.files ?? [])]).then(close),
    });
    const earlier = h("div", { class: "cards single" });
    const entry = (it: Recent): HTMLElement =>
      card(it.title, new Date(it.time).toLocaleString(), close, () => void openEarlier(it));
    void get<Recent[]>("work").then((recent) =>
      fill(earlier, recent.length > 0 ? recent.map(entry) : h("p", { class: "hint" }, "Nothing yet.")),
    );
    return [
      h("h3", {}, "A shared link"),
      h("form", { class: "row", onsubmit }, link, h("button", { class: "button primary" }, "Open link")),
      h("h3", {}, "Files on this computer"),
      h(
        "div",
        { class: "row" },
        button("Choose files…", () => picker.click()),
        picker,
      ),
      h("h3", {}, "Earlier work"),
      earlier,
    ];
  });
}

export function showShare(): void {
  dialog("Share", "narrow", (close) => {
    const link = h(
      "textarea",
      {
        class: "field link",
        readonly: true,
        autofocus: true,
        rows: 6,
        "aria-label": "Link",
        onfocus: () => link.select(),
      },
      linkTo(work.value),
    );
    const copy = async (): Promise<void> => {
      await navigator.clipboard.writeText(link.value);
      close();
      toast("The link is copied.");
    };
    return [
      h(
        "p",
        {},
        "This link holds all your files and settings, and nothing about this computer. Paste it anywhere in another explorer, or run ",
        h("code", {}, "vitric explore LINK"),
        ".",
      ),
      link,
      h(
        "div",
        { class: "row end" },
        h("button", { class: "button primary", onclick: () => void copy().catch(() => link.focus()) }, "Copy link"),
      ),
    ];
  });
}

const KEYS: [keys: string, meaning: string][] = [
  ["F6", "Go to the next pane (with Shift: the previous)"],
  ["Esc, Tab", "Leave the editor, where Tab indents"],
  ["←, →", "On the pipeline bar or the tabs: go to the neighbour"],
  ["Ctrl+F", "Search the source or a listing"],
  ["F9", "Set or remove a breakpoint"],
  ["I, S, N", "In Step: one instruction, one line, one line over calls"],
  ["F, C", "In Step: finish the function, continue to a breakpoint"],
  ["Shift", "With those letters: go backwards"],
  ["R", "In Step: start again"],
];

export function showHelp(): void {
  dialog("Help", "narrow", () => [
    h(
      "p",
      {},
      "Type a program on the left. It is compiled and run as you type, on this computer. The bar above the panes leads through every stage from your text to a running program.",
    ),
    h(
      "p",
      {},
      "Lines of the same colour belong together. Point at one to light up the others, or click to bring them into view.",
    ),
    h("h3", {}, "Keys"),
    h(
      "dl",
      { class: "keys" },
      KEYS.map(([keys, meaning]) => [
        h(
          "dt",
          {},
          keys.split(", ").map((key) => h("kbd", {}, key)),
        ),
        h("dd", {}, meaning),
      ]),
    ),
  ]);
}
