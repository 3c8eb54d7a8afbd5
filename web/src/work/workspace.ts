/**
 * All that the user has set up. It is what a link holds and what is saved, so this format is a promise: a later version
 * may add fields with defaults, and anything else needs a new version number and a migration in `revive`.
 */

import type { Language, Origin, SourceFile } from "../api/types";

export const VERSION = 1;

export interface Comparison {
  /** Empty for vitric itself. */
  compiler: string;
  target: string;
  level: string;
  flags: string;
}

export interface Workspace {
  title: string;
  files: SourceFile[];
  /** The name of the file in the editor. */
  active: string;
  target: string;
  level: string;
  flags: string;
  intel: boolean;
  showsDirectives: boolean;
  comparison: Comparison | null;
  arguments: string;
  input: string;
  check: boolean;
  view: string;
  breakpoints: Origin[];
  /** How many instructions of the program have been stepped; negative before stepping has begun. */
  position: number;
}

export const LANGUAGES: Record<Language, { label: string; name: string; text: string }> = {
  c: { label: "C", name: "main.c", text: "" },
  classes: { label: "C with classes", name: "main.c", text: "" },
  simple: { label: "Simple C", name: "simple.c", text: "x = 6 * 7 ;\nx ;\n" },
  header: { label: "Header", name: "header.h", text: "#pragma once\n" },
  assembly: { label: "Assembly", name: "code.s", text: "\t.text\n" },
  python: { label: "Python", name: "main.py", text: 'def main():\n    print("Hello!")\n\n\nmain()\n' },
};

const DEFAULTS: Workspace = {
  title: "",
  files: [],
  active: "",
  target: "x86_64",
  level: "0",
  flags: "",
  intel: false,
  showsDirectives: false,
  comparison: null,
  arguments: "",
  input: "",
  check: false,
  view: "assembly",
  breakpoints: [],
  position: -1,
};

/** The defaults, overlaid with those of `given`'s plain fields that have the right type. */
function overlay<T extends object>(defaults: T, given: unknown): T {
  const fields = (given ?? {}) as Record<string, unknown>;
  const pick = ([name, value]: [string, unknown]): [string, unknown] => [
    name,
    typeof value !== "object" && typeof fields[name] === typeof value ? fields[name] : value,
  ];
  return Object.fromEntries(Object.entries(defaults).map(pick)) as T;
}

function list(given: unknown): unknown[] {
  return Array.isArray(given) ? given : [];
}

/** Makes a sound workspace of data from anywhere, or throws. */
export function revive(data: unknown, version = VERSION): Workspace {
  if (version > VERSION) throw new Error("it was made by a newer vitric");
  const given = (data ?? {}) as Record<string, unknown>;
  const files = list(given.files).map((file) => overlay<SourceFile>({ name: "", language: "c", text: "" }, file));
  const names = new Set(files.map((file) => file.name));
  const [first] = files;
  if (!first || names.size < files.length || files.some((file) => !Object.hasOwn(LANGUAGES, file.language))) {
    throw new Error("it is damaged");
  }
  const workspace = overlay(DEFAULTS, given);
  const { target, level } = workspace;
  return {
    ...workspace,
    files,
    active: names.has(workspace.active) ? workspace.active : first.name,
    comparison: given.comparison ? overlay({ compiler: "", target, level, flags: "" }, given.comparison) : null,
    breakpoints: list(given.breakpoints).map((breakpoint) => overlay({ file: "", line: 0 }, breakpoint)),
  };
}
