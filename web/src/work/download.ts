import { strToU8, zipSync } from "fflate";
import type { SourceFile } from "../api/types";
import { h } from "../ui/dom";

/** One file is saved as itself, and several as an archive. */
export function download(files: SourceFile[]): void {
  // A name from a stranger's link must not lead out of the folder in which the archive is unpacked.
  const inside = (name: string): string =>
    name
      .split(/[/\\]/)
      .filter((part) => part && part !== "..")
      .join("/");
  const [only] = files.length === 1 ? files : [];
  const bytes = only
    ? strToU8(only.text)
    : zipSync(Object.fromEntries(files.map(({ name, text }) => [inside(name), strToU8(text)])));
  const href = URL.createObjectURL(new Blob([new Uint8Array(bytes)]));
  h("a", { href, download: only ? only.name.replace(/.*\//, "") : "explorer.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
