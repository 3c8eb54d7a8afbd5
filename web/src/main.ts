/** Puts the page together. State is in `work/`, the panes in `panes/`, and each stage's picture in `views/`. */

import { get, reasonOf } from "./api/client";
import type { Setup } from "./api/types";
import { connectionNotice, header } from "./panes/header";
import { outputPane } from "./panes/output";
import { sourcePane } from "./panes/source";
import { pipelineBar, stagePane } from "./panes/stages";
import "./styles/index.css";
import { placeholder } from "./ui/controls";
import { toast } from "./ui/dialog";
import { fill, h } from "./ui/dom";
import { splitter } from "./ui/splitter";
import { isLink } from "./work/link";
import { openLink, restore } from "./work/saving";
import { targets } from "./work/state";

function focusNextPane(event: KeyboardEvent): void {
  if (event.key !== "F6") return;
  event.preventDefault();
  const panes = [...document.querySelectorAll<HTMLElement>(".top, .pipeline, .pane")].filter(
    (pane) => pane.offsetParent,
  );
  const at = panes.findIndex((pane) => pane.contains(document.activeElement));
  const pane = panes.at((at + (event.shiftKey ? -1 : 1)) % panes.length);
  const stops = [".cm-content", '[tabindex="0"]', "button"].map((selector) =>
    pane?.querySelector<HTMLElement>(selector),
  );
  stops.find((stop) => stop?.offsetParent)?.focus();
}

function openPastedLink(event: ClipboardEvent): void {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  if (!isLink(text) || document.querySelector("dialog")) return;
  event.preventDefault();
  event.stopPropagation();
  if (openLink(text)) toast("The link is open. Your earlier work is under Open.");
}

function start(setup: Setup): void {
  targets.push(...setup.targets);
  restore(setup);
  const left = h(
    "div",
    { class: "column" },
    sourcePane(),
    splitter("Height of the source", "--source-height", "horizontal"),
    outputPane(),
  );
  const panes = h("main", {}, left, splitter("Width of the source", "--source-width", "vertical"), stagePane());
  document.body.prepend(header(), connectionNotice(), pipelineBar(), panes);
  window.addEventListener("keydown", focusNextPane);
  window.addEventListener("paste", openPastedLink, { capture: true });
}

get<Setup>("setup").then(start, (error: unknown) =>
  fill(document.body, placeholder(`The explorer cannot start: ${reasonOf(error)}`)),
);
