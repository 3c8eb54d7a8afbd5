/** What the server says of a linked or running program, as `crates/explore/src/worker` defines it. */

import type { AssemblyLine, Origin, Progress } from "./types";

/** Hexadecimal digits. */
export type Address = string;

export interface Instruction {
  label: string | null;
  address: Address;
  bytes: number[];
  text: string;
  origin: Origin | null;
}

export interface Input {
  file: string;
  isOwn: boolean;
  address: Address;
  size: number;
  symbols: string[];
}

export interface Image {
  entry: Address;
  sections: { name: string; address: Address; size: number; inputs: Input[] }[];
  code: Instruction[];
}

export interface Area {
  name: string;
  start: Address;
  end: Address;
  size: number;
  rights: string[];
  symbols: [Address, string][];
}

export interface PlacedListing {
  file: string;
  lines: (AssemblyLine & { code: [start: Address, end: Address] | null })[];
}

export interface Register {
  name: string;
  group: "general" | "flags" | "float" | "special";
  digits: string;
  meaning: string;
  hasChanged: boolean;
}

export interface Windows {
  count: number;
  current: number;
  /** The current one first. */
  resident: [outputs: string[], locals: string[], inputs: string[]][];
}

export interface Cell {
  role: "unnamed" | "variable" | "array" | "saved" | "return";
  name: string;
  typeName: string;
  address: Address | null;
  size: number;
  text: string;
  target: Address | null;
  children: Cell[];
  isTruncated: boolean;
}

export interface Memory {
  address: Address;
  unit: number;
  bytes: (number | null)[];
  stackPointer: Address;
  problem: string | null;
}

export interface Snapshot {
  position: number;
  start: number;
  pause: "arrived" | "breakpoint" | "earliest" | "interrupted";
  address: Address;
  origin: Origin | null;
  delayedTarget: string | null;
  listings: PlacedListing[] | null;
  disassembly: Instruction[];
  registers: Register[];
  windows: Windows | null;
  /** The innermost first. */
  frames: { function: string; origin: Origin | null; cells: Cell[] }[];
  frameCount: number;
  heap: { address: Address; size: number; origin: Origin | null; isFreed: boolean; cells: Cell[] }[];
  blockCount: number;
  globals: Cell[];
  memory: Memory;
  progress: Progress;
}

export function valueOf(address: Address): bigint {
  return BigInt(`0x${address}`);
}
