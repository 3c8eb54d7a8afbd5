/**
 * Work is kept in three places: by this tab, for a reload; by the server, for a restart on any port; and by the browser,
 * for what is typed while the server is away. Each tab saves under its own name, so none overwrites another's work.
 */

import { get, isConnected, reasonOf, send } from "../api/client";
import type { Setup } from "../api/types";
import { toast } from "../ui/dialog";
import { readLink } from "./link";
import { generation, work } from "./state";
import { VERSION, type Workspace, revive } from "./workspace";

interface Saved {
  version: number;
  id: string;
  title: string;
  time: number;
  workspace: unknown;
}

export type Recent = Pick<Saved, "id" | "title" | "time">;

const PAUSE = 400;
const BROWSER_KEY = "work";
/** The path holds the secret, so a tab that is pointed at a new server takes that server's files. */
const TAB_KEY = `work${location.pathname}`;

let id = newId();
/** The files as they were opened, unless this tab had saved changes to them before. */
let opened: Workspace["files"] | undefined;
let timer: number | undefined;

function newId(): string {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
}

function stored(storage: () => Storage, key: string): Saved | null {
  try {
    return JSON.parse(storage().getItem(key) ?? "null") as Saved | null;
  } catch {
    return null;
  }
}

function save(): void {
  clearTimeout(timer);
  timer = undefined;
  const workspace = work.value;
  const title = [workspace.title, workspace.files.map((file) => file.name).join(", ")].filter(Boolean).join(": ");
  const body = JSON.stringify({ version: VERSION, id, title, time: Date.now(), workspace } satisfies Saved);
  try {
    sessionStorage.setItem(TAB_KEY, body);
    localStorage.setItem(BROWSER_KEY, body);
  } catch {
    // The browser's storage is full or turned off. An older copy must not hide the server's.
    if (stored(() => sessionStorage, TAB_KEY)) sessionStorage.removeItem(TAB_KEY);
  }
  send(`work/${id}`, { method: "PUT", body }).catch((error: unknown) => {
    if (isConnected.value) toast(`Your work could not be saved on disk: ${reasonOf(error)}`);
  });
}

function flush(): void {
  if (timer !== undefined) save();
}

/** Replaces the workspace. Files that were changed stay in the list of earlier work. */
export function open(workspace: Workspace): void {
  flush();
  if (work.value.files !== opened) id = newId();
  opened = workspace.files;
  work.set({ ...workspace });
  generation.set(generation.value + 1);
}

/** Says whether it could be opened. */
export function openLink(link: string): boolean {
  try {
    open(readLink(link));
    return true;
  } catch (error) {
    toast(`The link cannot be opened, because ${reasonOf(error)}.`);
    return false;
  }
}

export async function openEarlier(recent: Recent): Promise<void> {
  openSaved(await get<Saved>(`work/${recent.id}`));
}

function openSaved(saved: Saved): void {
  try {
    open(revive(saved.workspace, saved.version));
  } catch (error) {
    toast(`The saved work cannot be opened, because ${reasonOf(error)}.`);
  }
}

/** Opens what this tab had, or else what the command named, or else the latest work; then saves each change. */
export function restore({ opening, latest }: Setup): void {
  const [own, browser, server] = [
    stored(() => sessionStorage, TAB_KEY),
    stored(() => localStorage, BROWSER_KEY),
    latest as Saved | null,
  ];
  const isUnsent = browser !== null && browser.time > (server?.time ?? 0);
  if (isUnsent) send(`work/${browser.id}`, { method: "PUT", body: JSON.stringify(browser) }).catch(() => undefined);
  const { link, files, target, level, flags } = opening;
  const earlier = own ?? (isUnsent ? browser : server);
  if (!own && files.length > 0) open(revive({ files }));
  else if (earlier) openSaved(earlier);
  if (own) {
    [id, opened] = [own.id, undefined];
  } else {
    if (link) openLink(link);
    work.set({ ...work.value, ...(target && { target }), ...(level && { level }), ...(flags && { flags }) });
  }
  // Earlier work that is only looked at needs no second copy.
  let last = link ? undefined : work.value;
  work.watch((workspace) => {
    if (workspace === last) return;
    last = workspace;
    clearTimeout(timer);
    timer = window.setTimeout(save, PAUSE);
  });
  window.addEventListener("pagehide", flush);
}
