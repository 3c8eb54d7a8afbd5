/** The assembly, and beside it on request the same file for another target, level or compiler. */

import { type Question, inspection } from "../api/client";
import type { AssemblyLine, Project } from "../api/types";
import { cursorHelp, explainFor, hoverHelp } from "../editor/explaining";
import { colourLines } from "../editor/linking";
import { Listing } from "../editor/listing";
import { assembly } from "../editor/syntax";
import { LEVELS, targetChoices } from "../panes/settings";
import { type Choice, button, checkbox, field, iconButton, placeholder, segments, select } from "../ui/controls";
import type { Child } from "../ui/dom";
import { projectOf, targetNamed, unitOf, update, work } from "../work/state";
import type { Comparison, Workspace } from "../work/workspace";
import { type View, sideBySide, view } from "./view";

interface Side {
  title: string;
  tools: Child;
  project: (workspace: Workspace) => Project;
  /** Empty for vitric itself. */
  compiler?: (workspace: Workspace) => string;
}

/** Lines up an instruction's operands in less room than tabs take. */
export function compact(line: string): string {
  const [, indent, word = "", rest = ""] = /^(\s+)([a-z.]\S*)\s*(.*)$/i.exec(line) ?? [];
  if (!indent) return line.replace(/^\s+/, "  ");
  // One space after the tab marks a delay slot.
  return `${(indent === "\t " ? "   " : "  ").concat(word).padEnd(9)} ${rest}`.trimEnd();
}

function side({ title, tools, project, compiler }: Side): View {
  const explain = explainFor(() => project(work.value));
  const help = cursorHelp(explain);
  const listing = new Listing({
    label: `${title} listing`,
    extensions: [assembly, hoverHelp(explain), help.extension],
  });
  return view({
    title,
    tools,
    footer: help.element,
    hasOwnMessages: !!compiler,
    question(workspace): Question<AssemblyLine[]> {
      const [about, name] = [{ project: project(workspace), file: unitOf(workspace).name }, compiler?.(workspace)];
      return name ? { path: "compare", body: { ...about, compiler: name } } : inspection("assembly", about);
    },
    settings: (workspace) => workspace.showsDirectives,
    draw(lines, { showsDirectives }) {
      const shown = lines.filter((line) => showsDirectives || !line.isNoise);
      listing.show(shown.map(({ text, origin }) => ({ text: compact(text), origin })));
      if (!compiler) colourLines(shown);
      return shown.length > 0 ? listing.element : placeholder("This file has no code or data yet.");
    },
  });
}

function ownTools(): Child {
  const syntax = segments(
    "Syntax",
    [
      ["att", "AT&T"],
      ["intel", "Intel"],
    ],
    (value) => update({ intel: value === "intel" }),
  );
  const directives = checkbox(
    "Directives",
    "Also show directives and unused labels, which only the assembler needs",
    (value) => update({ showsDirectives: value }),
  );
  const start = (): void => {
    const { target, level } = work.value;
    update({ comparison: { compiler: "", target, level: level === "0" ? "2" : "0", flags: "" } });
  };
  const compare = button("Compare", start, "compare");
  work.watch((it) => {
    syntax.set(it.intel ? "intel" : "att");
    syntax.element.hidden = ![it.target, it.comparison?.target ?? ""].some((name) => targetNamed(name)?.hasIntelSyntax);
    directives.set(it.showsDirectives);
    compare.hidden = it.comparison !== null;
  });
  return [directives.element, syntax.element, compare];
}

function comparisonTools(): Child {
  const change = (changes: Partial<Comparison>): void => {
    if (!work.value.comparison) return;
    const comparison = { ...work.value.comparison, ...changes };
    if (!targetNamed(comparison.target)?.compilers.includes(comparison.compiler)) comparison.compiler = "";
    update({ comparison });
  };
  const compiler = select("Compiler to compare", [], (value) => change({ compiler: value }));
  const target = select("Target to compare", targetChoices(), (value) => change({ target: value }));
  const level = select("Level to compare", LEVELS, (value) => change({ level: value }));
  const flags = field("Flags to compare", "Flags", (value) => change({ flags: value }));
  work.watchParts(
    (it) => [it.comparison],
    ({ comparison }) => {
      if (!comparison) return;
      // A link may name a compiler that this computer lacks. The pane then says so.
      const names = new Set(["", ...(targetNamed(comparison.target)?.compilers ?? []), comparison.compiler]);
      compiler.offer([...names].map((name): Choice => [name, name || "vitric"]));
      compiler.set(comparison.compiler);
      target.set(comparison.target);
      level.set(comparison.level);
      flags.set(comparison.flags);
    },
  );
  return [
    compiler.element,
    target.element,
    level.element,
    flags.element,
    iconButton("Close the comparison", "close", () => update({ comparison: null })),
  ];
}

export function assemblyView(): View {
  const own = side({ title: "Assembly", tools: ownTools(), project: projectOf });
  const other = side({
    title: "Comparison",
    tools: comparisonTools(),
    project: (workspace) => projectOf({ ...workspace, ...workspace.comparison }),
    compiler: ({ comparison }) => comparison?.compiler ?? "",
  });
  return sideBySide(own, other);
}
