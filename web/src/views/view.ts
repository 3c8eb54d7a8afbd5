/** What every stage's view has: a heading, a sentence on what the stage is, and a picture of the server's answer. */

import { Channel, type Question } from "../api/client";
import type { Answer } from "../api/types";
import { colourLines } from "../editor/linking";
import { message } from "../panes/messages";
import { button, placeholder, select } from "../ui/controls";
import { type Child, fill, h } from "../ui/dom";
import { unitOf, update } from "../work/state";
import type { Workspace } from "../work/workspace";

export interface View {
  element: HTMLElement;
  refresh(workspace: Workspace): void;
  /** Another view takes its place. */
  leave(): void;
}

interface Parts<T> {
  title: string;
  about?: string;
  tools?: Child;
  footer?: Child;
  question(workspace: Workspace): Question<T>;
  /** Gives the element to show. It may be the same one each time. */
  draw(result: T, workspace: Workspace): HTMLElement;
  /** Settings that change the picture but not the question. */
  settings?(workspace: Workspace): unknown;
  /** The output pane does not have this view's messages. */
  hasOwnMessages?: boolean;
}

export function view<T>(parts: Parts<T>): View & { redraw(): void } {
  const channel = new Channel();
  const notice = h("div", { class: "notice", hidden: true });
  const body = h("div", { class: "body" });
  const heading = h("header", {}, h("h2", {}, parts.title), h("span", { class: "spacer" }), parts.tools);
  const element = h(
    "section",
    { class: "pane", "aria-label": parts.title },
    heading,
    parts.about && h("p", { class: "about" }, parts.about),
    h("div", { class: "showing" }, body, notice),
    parts.footer,
  );
  let last: { result: T; workspace: Workspace; subject: string } | undefined;

  const redraw = (): void => {
    const picture = last && parts.draw(last.result, last.workspace);
    if (picture !== body.firstChild) fill(body, picture);
  };
  const accept = ({ result, messages }: Answer<T>, workspace: Workspace): void => {
    // While a file is being typed it is often wrong. Its last good picture stays, dimmed.
    const subject = `${workspace.target} ${unitOf(workspace).name}`;
    if (result !== null) last = { result, workspace, subject };
    else if (last?.subject !== subject) last = undefined;
    const shown = parts.hasOwnMessages ? messages : messages.filter(({ severity }) => severity === "error").slice(0, 1);
    fill(
      notice,
      shown.map((it) => message(parts.hasOwnMessages ? it : { ...it, place: null, help: null, notes: [] })),
    );
    notice.hidden = shown.length === 0;
    body.classList.toggle("stale", result === null);
    if (result !== null || !last) redraw();
    if (result === null && !parts.hasOwnMessages) colourLines([]);
  };
  const refresh = (workspace: Workspace): void => {
    if (last && parts.settings?.(workspace) !== parts.settings?.(last.workspace)) {
      last.workspace = workspace;
      redraw();
    }
    void channel.ask(parts.question(workspace)).then((answer) => {
      if (answer) accept(answer, workspace);
    });
  };
  return { element, refresh, redraw, leave: () => channel.cancel() };
}

/** Shows `other` beside `own` while the workspace has a comparison. */
export function sideBySide(own: View, other: View): View {
  other.element.classList.add("comparison");
  return {
    element: h("div", { class: "side-by-side" }, own.element, other.element),
    refresh(workspace) {
      own.refresh(workspace);
      other.element.hidden = !workspace.comparison;
      if (workspace.comparison) other.refresh(workspace);
    },
    leave: () => [own, other].forEach((it) => it.leave()),
  };
}

/** A scrolling area that follows the cursor in the source. */
export function scroller(label: string, kind: string): HTMLElement {
  return h("div", { class: `scroller follows ${kind}`, tabindex: 0, role: "group", "aria-label": label });
}

/** In place of a stage that only optimised code has. */
export function needsOptimiser(reason: string): HTMLElement {
  return placeholder(
    h("p", {}, reason),
    button("Switch to -O2", () => update({ level: "2" })),
  );
}

export const NO_FUNCTIONS = "This file defines no function.";

/** A choice among functions that keeps its value while they are edited. */
export function functionPicker(changed: () => void): {
  element: HTMLElement;
  pick<T extends { name: string }>(functions: T[]): T | undefined;
} {
  let chosen = "";
  const control = select("Function", [], (name) => {
    chosen = name;
    changed();
  });
  return {
    element: control.element,
    pick(functions) {
      const picked = functions.find(({ name }) => name === chosen) ?? functions[0];
      control.offer(functions.map(({ name }) => [name, name]));
      control.set(picked?.name ?? "");
      control.element.hidden = !picked;
      return picked;
    },
  };
}
