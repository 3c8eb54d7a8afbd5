/** What each pass of the optimiser did: a list of the passes, and the chosen one's remarks and diff. */

import manual from "../../../docs/optimiser.md?raw";
import { inspection } from "../api/client";
import type { Line, Pass } from "../api/types";
import { linkedTo } from "../editor/linking";
import { Listing, type Row } from "../editor/listing";
import { ir } from "../editor/syntax";
import { markSelected, placeholder, withArrowKeys } from "../ui/controls";
import { fill, h } from "../ui/dom";
import { aboutUnit } from "../work/state";
import { type View, functionPicker, needsOptimiser, view } from "./view";

const CLASSES = { "+": "added", "-": "removed", " ": "" };

/** What a pass is for, from its row of the manual's table. */
function purposeOf(name: string): string {
  const cells = manual
    .split("\n")
    .find((line) => line.startsWith(`| \`${name}\` |`))
    ?.split("|");
  return cells?.[3]?.replace(/\[(.*?)\]\(.*?\)|`/g, "$1").trim() ?? "";
}

function tally({ changes }: Pass, mark: "+" | "-"): HTMLElement | false {
  const count = changes.filter((change) => change.mark === mark).length;
  return count > 0 && h("span", { class: CLASSES[mark] }, `${mark === "+" ? "+" : "−"}${count}`);
}

function remark(kind: "done" | "missed", { text, origin }: Line): HTMLElement {
  return h(
    "p",
    { class: kind },
    h("strong", {}, kind),
    " ",
    origin && [h("button", { class: "place", ...linkedTo(origin) }, `line ${origin.line}`), " "],
    text,
  );
}

export function passesView(): View {
  const listing = new Listing({ label: "Changes", extensions: ir, hasMargins: true });
  const list = withArrowKeys(
    h("div", { class: "pass-list", role: "listbox", "aria-label": "Passes that did something" }),
    "button",
  );
  const remarks = h("div", { class: "remarks" });
  const element = h("div", { class: "passes" }, list, h("div", { class: "pass" }, remarks, listing.element));
  const picker = functionPicker(() => self.redraw());
  let chosen = 0;

  const show = (passes: Pass[]): void => {
    chosen = Math.min(chosen, passes.length - 1);
    const option = (pass: Pass, index: number): HTMLElement => {
      const onclick = (): void => {
        chosen = index;
        show(passes);
        list.querySelector<HTMLElement>('[aria-selected="true"]')?.focus();
      };
      return markSelected(
        h(
          "button",
          { role: "option", onclick },
          h("span", { class: "name" }, pass.name),
          tally(pass, "+"),
          tally(pass, "-"),
        ),
        index === chosen,
      );
    };
    fill(list, passes.map(option));
    const { name = "", done = [], missed = [], changes = [] } = passes[chosen] ?? {};
    fill(
      remarks,
      h("p", { class: "purpose" }, h("strong", {}, name), " ", purposeOf(name)),
      done.map((it) => remark("done", it)),
      missed.map((it) => remark("missed", it)),
    );
    listing.show(
      changes.map(({ mark, text }): Row => ({ text, margin: mark.replace("-", "−"), class: CLASSES[mark] })),
    );
    listing.reveal((row) => !!row.class);
  };
  const self = view({
    title: "Passes",
    about: "The optimiser improves the IR in many small passes. Here are those that did something, in order.",
    tools: picker.element,
    question: (workspace) => inspection("passes", aboutUnit(workspace)),
    draw(passes, { level }) {
      const picked = picker.pick([...new Set(passes.map((pass) => pass.function))].map((name) => ({ name })));
      if (!picked)
        return level === "0" ? needsOptimiser("No pass runs at -O0.") : placeholder("No pass found anything to do.");
      show(passes.filter((pass) => pass.function === picked.name));
      return element;
    },
  });
  return self;
}
