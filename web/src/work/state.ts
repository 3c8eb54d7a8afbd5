/** The workspace that the page shows, and what follows from it. */

import type { Project, SourceFile, Target } from "../api/types";
import { Signal } from "../ui/signal";
import { FIRST_EXAMPLE } from "./examples";
import type { Workspace } from "./workspace";

export const work = new Signal<Workspace>(FIRST_EXAMPLE);

/** Counts the times that the whole workspace has been replaced by another. */
export const generation = new Signal(0);

/** What the server offers. It is filled in before anything is drawn. */
export const targets: Target[] = [];

export function targetNamed(name: string): Target | undefined {
  return targets.find((target) => target.name === name);
}

/** A change to one of these makes another run, which is stepped from its start. */
const DECIDING = ["files", "target", "level", "flags", "arguments", "input", "check"] as const;

export function update(changes: Partial<Workspace>): void {
  work.set({ ...work.value, ...(DECIDING.some((name) => name in changes) && { position: -1 }), ...changes });
}

export function activeFile({ files, active }: Workspace): SourceFile {
  return files.find((file) => file.name === active) ?? { name: active, language: "c", text: "" };
}

/** The file whose stages are shown. For a header, that is a file which includes it. */
export function unitOf(workspace: Workspace): SourceFile {
  const file = activeFile(workspace);
  if (file.language !== "header") return file;
  const units = workspace.files.filter(({ language }) => language !== "header" && language !== "python");
  return units.find(({ text }) => text.includes(file.name.replace(/.*\//, ""))) ?? units[0] ?? file;
}

export function projectOf({ files, target, level, flags, intel }: Workspace): Project {
  return { files, target, level, flags, intel };
}

/** The part of a request that names the file whose stages are shown. */
export function aboutUnit(workspace: Workspace): { project: Project; file: string } {
  return { project: projectOf(workspace), file: unitOf(workspace).name };
}

/** The part of a request that describes a run of the whole program. */
export function aboutRun(workspace: Workspace): { project: Project; run: object } {
  const { input, check } = workspace;
  return { project: projectOf(workspace), run: { arguments: workspace.arguments, input, check } };
}

/** Calls `watcher` after each change: at once for a choice, and after a pause for typing. */
export function whenSettled(watcher: (workspace: Workspace) => void): void {
  let [last, timer] = [work.value, 0];
  const typed = (it: Workspace): unknown[] => [
    activeFile(it).text,
    it.flags,
    it.arguments,
    it.input,
    it.comparison?.flags,
  ];
  work.watch((next) => {
    const before = typed(last);
    const isTyping = next.active === last.active && typed(next).some((text, index) => text !== before[index]);
    last = next;
    // A long file waits for a longer pause, so that redrawing does not get between keystrokes.
    const pause = 120 + Math.min(activeFile(next).text.length / 500, 400);
    clearTimeout(timer);
    timer = window.setTimeout(() => watcher(work.value), isTyping ? pause : 0);
  });
}
