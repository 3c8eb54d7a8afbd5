/** Changes to the set of files. */

import type { Language, SourceFile } from "../api/types";
import { activeFile, targetNamed, targets, update, work } from "./state";
import { LANGUAGES } from "./workspace";

const EXTENSIONS: Record<string, Language> = { c: "c", h: "header", s: "assembly", S: "assembly", py: "python" };

export function languageOf(name: string): Language | undefined {
  return Object.entries(EXTENSIONS).find(([extension]) => name.endsWith(`.${extension}`))?.[1];
}

function isC(language: Language): boolean {
  return languageOf(LANGUAGES[language].name) === "c";
}

/** Why a new file cannot have this name, if it cannot. */
export function objection(name: string): string | undefined {
  if (!/^(\w[\w.+ -]*\/)*\w[\w.+ -]*$/.test(name)) return "Use letters, digits, dots and dashes.";
  if (!languageOf(name)) return "End the name with .c, .h, .s, .S or .py.";
  return work.value.files.some((file) => file.name === name) ? "Another file has this name." : undefined;
}

export function unusedName(language: Language): string {
  const { name } = LANGUAGES[language];
  let candidate = name;
  for (let number = 2; objection(candidate); number++) candidate = name.replace(".", `${number}.`);
  return candidate;
}

export function changeFile(name: string, changes: Partial<SourceFile>): SourceFile[] {
  return work.value.files.map((file) => (file.name === name ? { ...file, ...changes } : file));
}

export function addFile(name: string, language = languageOf(name) ?? "c"): void {
  update({ files: [...work.value.files, { name, language, text: LANGUAGES[language].text }], active: name });
}

export function renameFile(file: SourceFile, name: string): void {
  const wanted = languageOf(name) ?? file.language;
  const language = isC(wanted) && isC(file.language) ? file.language : wanted;
  const breakpoints = work.value.breakpoints.map((it) => (it.file === file.name ? { ...it, file: name } : it));
  update({ files: changeFile(file.name, { name, language }), active: name, breakpoints });
}

export function removeFile(name: string): void {
  const files = work.value.files.filter((file) => file.name !== name);
  const breakpoints = work.value.breakpoints.filter(({ file }) => file !== name);
  if (files[0]) update({ files, breakpoints, active: work.value.active === name ? files[0].name : work.value.active });
}

/** C may gain or lose classes in place. Any other language gets a tab of its own, so that no text is lost. */
export function chooseLanguage(language: Language): void {
  const file = activeFile(work.value);
  const existing = work.value.files.find((it) => it.language === language);
  if ([file.language, language].every((it) => it === "c" || it === "classes"))
    update({ files: changeFile(file.name, { language }) });
  else if (existing) update({ active: existing.name });
  else addFile(unusedName(language), language);
  matchTarget();
}

/** Simple C and full C each have their own machines. */
export function matchTarget(): void {
  const { language } = activeFile(work.value);
  const isSimple = language === "simple";
  if (!isC(language) || targetNamed(work.value.target)?.takesSimpleC === isSimple) return;
  const target = targets.find(({ takesSimpleC }) => takesSimpleC === isSimple);
  if (target) update({ target: target.name });
}
