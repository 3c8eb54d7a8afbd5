/** The programs of the repository's `examples/`, arranged by its `menu.json`. */

import menu from "../../../examples/menu.json";
import { type Workspace, revive } from "./workspace";

const TEXTS = import.meta.glob<string>("../../../examples/**/*.{c,h,s,py}", {
  query: "?raw",
  import: "default",
  eager: true,
});

interface Entry {
  title: string;
  note: string;
  /** Each file's language, by its path in `examples/`. */
  files: Record<string, string | undefined>;
  settings?: object;
}

export interface Course {
  title: string;
  examples: { note: string; workspace: Workspace }[];
}

function workspaceOf({ title, files, settings }: Entry): Workspace {
  const file = ([path, language]: [string, unknown]): object => ({
    name: path.replace(/.*\//, ""),
    language,
    text: TEXTS[`../../../examples/${path}`],
  });
  return revive({ ...settings, title, files: Object.entries(files).map(file) });
}

export const COURSES: Course[] = menu.map(({ title, examples }) => ({
  title,
  examples: examples.map((entry: Entry) => ({ note: entry.note, workspace: workspaceOf(entry) })),
}));

export const FIRST_EXAMPLE = revive(COURSES[0]?.examples[0]?.workspace);
