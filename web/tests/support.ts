/** A server of the test's own, and the page as a user handles it. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { type Locator, type Page, test as base, expect } from "@playwright/test";

export { expect };
export const VITRIC = process.env.VITRIC ?? path.join(import.meta.dirname, "../../target/debug/vitric");

export interface Server {
  url: string;
  process: ChildProcess;
  stop(): Promise<void>;
}

interface Launch {
  words?: string[];
  environment?: Record<string, string>;
  /** A program that runs the server. */
  wrapper?: string;
}

/** A user's folder, and the servers started in it. */
export class Computer {
  readonly home = mkdtempSync(path.join(tmpdir(), "explorer-"));
  private readonly servers: Server[] = [];

  write(name: string, text: string): string {
    const file = path.join(this.home, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  }

  async launch({ words = ["--no-open"], environment = {}, wrapper }: Launch = {}): Promise<Server> {
    const command = ["explore", "--port", "0", ...words];
    const env = { ...process.env, XDG_STATE_HOME: path.join(this.home, "state"), ...environment };
    const child = spawn(wrapper ?? VITRIC, wrapper ? [VITRIC, ...command] : command, {
      cwd: this.home,
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const ended = once(child, "exit");
    const [greeting] = (await Promise.race([once(child.stdout, "data"), ended])) as unknown[];
    const url = /http\S+/.exec(String(greeting))?.[0];
    if (!url) throw new Error("the server did not start");
    const stop = async (): Promise<void> => {
      child.kill();
      await ended;
    };
    this.servers.push({ url, process: child, stop });
    return { url, process: child, stop };
  }

  async clear(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.stop()));
    rmSync(this.home, { recursive: true });
  }
}

export class Explorer {
  readonly source: Locator;
  readonly output: Locator;
  readonly status: Locator;
  readonly assembly: Locator;
  readonly stage: Locator;

  constructor(readonly page: Page) {
    this.source = page.getByLabel("Source code");
    this.output = page.getByLabel("Messages and output");
    this.status = page.getByRole("region", { name: "Output" }).getByRole("status");
    this.assembly = page.getByLabel("Assembly listing");
    this.stage = page.locator(".stages");
  }

  async write(text: string): Promise<void> {
    await this.source.focus();
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(text);
  }

  async press(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  async choose(label: string, option: string): Promise<void> {
    await this.page.getByLabel(label, { exact: true }).selectOption(option);
  }

  async example(title: string): Promise<void> {
    await this.press("Examples");
    await this.page.getByRole("dialog").getByText(title, { exact: true }).click();
  }

  async addFile(name: string, text: string): Promise<void> {
    await this.press("Add a file");
    await this.page.getByLabel("File name").fill(name);
    await this.page.keyboard.press("Enter");
    await this.write(text);
  }

  async link(): Promise<string> {
    await this.press("Share");
    const link = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
    await this.page.keyboard.press("Escape");
    return link;
  }

  /** Presses the buttons of Step, waiting for each motion to end. */
  async step(...names: string[]): Promise<void> {
    for (const name of names) {
      await expect(this.page.locator(".step")).toHaveAttribute("aria-busy", "false");
      await this.press(name);
    }
    await expect(this.page.locator(".step")).toHaveAttribute("aria-busy", "false");
  }
}

export function line(editor: Locator, text: string | RegExp): Locator {
  return editor.locator(".cm-line").filter({ hasText: text });
}

export const test = base.extend<{ computer: Computer; server: Server; explorer: Explorer }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads this pattern to learn what a fixture needs.
  async computer({}, use) {
    const computer = new Computer();
    await use(computer);
    await computer.clear();
  },
  server: async ({ computer }, use) => use(await computer.launch()),
  async explorer({ page, server }, use) {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(server.url);
    await use(new Explorer(page));
    expect(errors).toEqual([]);
  },
});
