/** The bar at the top: what to open, how to compile, and what to do with the work. */

import { isConnected } from "../api/client";
import logo from "../icon.svg";
import { button, field, iconButton, segments, select } from "../ui/controls";
import { h } from "../ui/dom";
import { download } from "../work/download";
import { unitOf, update, work } from "../work/state";
import { showExamples, showHelp, showOpen, showShare } from "./dialogs";
import { LEVELS, targetChoices } from "./settings";

function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

function compileSettings(): HTMLElement {
  const target = select("Target", targetChoices(), (value) => update({ target: value }));
  const level = segments("Optimisation level", LEVELS, (value) => update({ level: value }));
  const flags = field("Extra flags", "Extra flags, like -Wall", (value) => update({ flags: value }));
  const element = h(
    "fieldset",
    { class: "settings", "aria-label": "How to compile" },
    target.element,
    level.element,
    flags.element,
  );
  work.watch((it) => {
    target.set(it.target);
    level.set(it.level);
    flags.set(it.flags);
    element.disabled = unitOf(it).language === "python";
  });
  return element;
}

export function header(): HTMLElement {
  const theme = localStorage.getItem("theme");
  if (theme) document.documentElement.dataset.theme = theme;
  return h(
    "header",
    { class: "top" },
    h("h1", {}, h("img", { src: logo, alt: "" }), "vitric"),
    h("div", { class: "actions" }, button("Examples", showExamples, "book"), button("Open", showOpen, "folder")),
    compileSettings(),
    h(
      "div",
      { class: "actions" },
      button("Share", showShare, "link"),
      button("Download", () => download(work.value.files), "download"),
      iconButton("Light or dark", "theme", toggleTheme),
      iconButton("Help", "help", showHelp),
    ),
  );
}

export function connectionNotice(): HTMLElement {
  const text =
    "The server has stopped. Your work is kept: run “vitric explore” again, and use the address that it prints.";
  const element = h("p", { class: "offline", role: "alert" }, text);
  isConnected.watch((is) => (element.hidden = is));
  return element;
}
