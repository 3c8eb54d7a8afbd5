/** What the server sends, as `crates/explore` and `toolchain::inspect` define it. */

export type Language = "c" | "classes" | "simple" | "header" | "assembly" | "python";

export interface SourceFile {
  name: string;
  language: Language;
  text: string;
}

export interface Project {
  files: SourceFile[];
  target: string;
  level: string;
  flags: string;
  intel: boolean;
}

export interface Target {
  name: string;
  hasIntelSyntax: boolean;
  takesSimpleC: boolean;
  /** The other compilers on this computer that can compile for it. */
  compilers: string[];
}

export interface Setup {
  targets: Target[];
  opening: { link: string | null; files: SourceFile[]; target: string | null; level: string | null; flags: string };
  latest: unknown;
}

export interface Origin {
  file: string;
  line: number;
}

export interface Message {
  severity: "error" | "warning" | "note";
  text: string;
  place: (Origin & { column: number; excerpt: [before: string, meant: string, after: string] }) | null;
  option: string | null;
  help: string | null;
  notes: Message[];
}

export interface Answer<T> {
  /** `null` after an error. */
  result: T | null;
  messages: Message[];
}

export interface Line {
  text: string;
  origin: Origin | null;
}

export interface AssemblyLine extends Line {
  kind: "instruction" | "label" | "data" | "directive" | "comment";
  isNoise?: boolean;
}

export interface Help {
  instruction: { meaning: string; effect: string } | null;
  register: string | null;
}

export interface Expansion {
  name: string;
  through: string[];
  definition: string;
}

export interface PreprocessedLine {
  pieces: { text: string; expansion: Expansion | null }[];
  origin: Origin;
  isSystem: boolean;
}

export interface Token {
  kind: string;
  text: string;
  origin: Origin;
  expansion: Expansion | null;
}

export interface IrBlock {
  name: string;
  lines: Line[];
  successors: string[];
}

export interface IrFunction {
  name: string;
  heading: Line[];
  blocks: IrBlock[];
}

export interface Ir {
  lowered: IrFunction[];
  optimised: IrFunction[] | null;
}

export interface Pass {
  name: string;
  function: string;
  changes: { mark: "+" | "-" | " "; text: string }[];
  done: Line[];
  missed: Line[];
}

/** Where a value lives over some half lines: line `n` reads in `2n` and writes in `2n + 1`. */
export interface RangePart {
  value: number;
  origin: Origin | null;
  register: string | null;
  start: number;
  end: number;
}

export interface Allocation {
  name: string;
  lines: Line[];
  parts: RangePart[];
}

export interface Relocation {
  offset: number;
  size: number;
  kind: string;
  symbol: string;
  addend: number;
}

export interface ObjectRow {
  offset: number;
  labels: string[];
  bytes: number[];
  text: string;
  relocations: Relocation[];
}

export interface ObjectFile {
  sections: { name: string; size: number; isCode: boolean; rows: ObjectRow[] }[];
  symbols: { name: string; section: string | null; offset: number; size: number; isGlobal: boolean }[];
}

export interface Region {
  kind: "member" | "bitField" | "vtablePointer" | "padding";
  name: string;
  typeName: string;
  inheritedFrom: string | null;
  bitOffset: number;
  bitSize: number;
}

export interface Layout {
  name: string;
  base: string | null;
  origin: Origin | null;
  size: number;
  align: number;
  regions: Region[];
  betterOrder: [names: string[], size: number] | null;
  vtable: [method: string, owner: string][] | null;
}

export interface Stages {
  layout: Layout[];
  preprocessed: PreprocessedLine[];
  tokens: Token[];
  tree: Line[];
  ir: Ir;
  passes: Pass[];
  allocation: Allocation[];
  assembly: AssemblyLine[];
  object: ObjectFile;
}

export interface Call {
  function: string;
  origin: Origin | null;
}

/** A fault, a limit or a finding of the memory check, with the calls that led to it, innermost first. */
export interface Trouble {
  text: string;
  help: string | null;
  stack: Call[];
  notes: Trouble[];
}

export type Ending =
  { kind: "exit"; status: number } | ({ kind: "fault" | "check" | "limit" } & Trouble) | { kind: "noMain" };

/** How far a run has got. */
export interface Progress {
  output: string;
  errors: string;
  ending: Ending | null;
  findings: Trouble[];
  instructions: number;
}
