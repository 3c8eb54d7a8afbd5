/** Talking to the server. Paths are relative, so each request carries the secret of the page's own address. */

import { Signal } from "../ui/signal";
import type { Answer, Stages } from "./types";

/** Whether the last request reached our server. */
export const isConnected = new Signal(true);

export async function send(path: string, options: RequestInit = {}): Promise<Response> {
  const response = await fetch(`api/${path}`, { headers: { "Content-Type": "application/json" }, ...options }).catch(
    (error: unknown) => {
      if (!options.signal?.aborted) isConnected.set(false);
      throw error;
    },
  );
  isConnected.set(response.status !== 403);
  if (!response.ok)
    throw new Error(response.status === 413 ? "the files are larger than 8 MiB" : await response.text());
  return response;
}

export async function get<T>(path: string): Promise<T> {
  return (await (await send(path)).json()) as T;
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A request, with the type of its result. */
export interface Question<T> {
  path: string;
  body: object;
  result?: T;
}

export function inspection<Stage extends keyof Stages>(stage: Stage, about: object): Question<Stages[Stage]> {
  return { path: "job", body: { job: "inspect", stage, ...about } };
}

/** Never fails: trouble on the way becomes the answer's message. */
export async function ask<T>({ path, body }: Question<T>, signal?: AbortSignal): Promise<Answer<T>> {
  try {
    return (await (await send(path, { method: "POST", body: JSON.stringify(body), signal })).json()) as Answer<T>;
  } catch (error) {
    const text = isConnected.value ? reasonOf(error) : "the explorer's server does not answer";
    return { result: null, messages: [{ severity: "error", text, place: null, option: null, help: null, notes: [] }] };
  }
}

/** A series of questions of which only the newest matters. Giving one up makes the server stop working on it. */
export class Channel {
  private controller = new AbortController();
  private last = "";

  /** Gives `undefined` if this repeats the last question, or is overtaken by the next. */
  async ask<T>(question: Question<T>): Promise<Answer<T> | undefined> {
    const key = JSON.stringify(question);
    if (key === this.last) return undefined;
    this.cancel();
    this.last = key;
    const { signal } = this.controller;
    const answer = await ask(question, signal);
    if (signal.aborted) return undefined;
    if (!isConnected.value) this.last = "";
    return answer;
  }

  cancel(): void {
    this.controller.abort();
    this.controller = new AbortController();
    this.last = "";
  }
}
