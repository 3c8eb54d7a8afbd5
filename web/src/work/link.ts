/** A shared link: `vitric:VERSION:DATA`, where the data is the workspace as JSON, compressed with zlib, in base64url. */

import { strFromU8, strToU8, unzlibSync, zlibSync } from "fflate";
import { VERSION, type Workspace, revive } from "./workspace";

const LARGEST = 8 << 20;

export function isLink(text: string): boolean {
  return /^\s*vitric:\d+:/.test(text);
}

export function linkTo(workspace: Workspace): string {
  const data = btoa(strFromU8(zlibSync(strToU8(JSON.stringify(workspace))), true));
  return `vitric:${VERSION}:${data.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

function unpack(data: string): unknown {
  try {
    const packed = strToU8(atob(data.replaceAll("-", "+").replaceAll("_", "/")), true);
    return JSON.parse(strFromU8(unzlibSync(packed, { out: new Uint8Array(LARGEST) })));
  } catch {
    return undefined;
  }
}

/** Throws the reason if the link cannot be opened. */
export function readLink(link: string): Workspace {
  // Mail programs break long lines.
  const [, version, data] = /^vitric:(\d+):(.*)$/.exec(link.replace(/\s/g, "")) ?? [];
  if (!version || data === undefined) throw new Error("it does not start with “vitric:”");
  return revive(unpack(data), Number(version));
}
