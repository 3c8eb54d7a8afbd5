/** What the explorer refuses. Every file and socket that is aimed at here belongs to the test. */

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { type Computer, Explorer, type Server, VITRIC, expect, test } from "./support";

const PRIVATE = "private_word";

function statusOf(url: string, headers: Record<string, string> = {}): Promise<number | undefined> {
  return new Promise((resolve, reject) =>
    http.get(url, { headers }, (response) => resolve(response.resume().statusCode)).on("error", reject),
  );
}

/** A server whose kernel seems to have no Landlock. */
function launchOnOldKernel(computer: Computer): Promise<Server> {
  const wrapper = path.join(computer.home, "old-kernel");
  execFileSync(VITRIC, [path.join(import.meta.dirname, "old-kernel.c"), "-o", wrapper]);
  return computer.launch({ wrapper });
}

function workersOf({ process: { pid = 0 } }: Server): number[] {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);
}

test("a request needs the secret, and our own Host and Origin", async ({ computer }) => {
  const { url } = await computer.launch({ words: ["--no-open", "--allow-host", "forwarded.test"] });
  const { origin, hostname } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  expect(await statusOf(url)).toBe(200);
  for (const wrong of ["/", "/api/setup", `/${"0".repeat(32)}/api/setup`])
    expect(await statusOf(origin + wrong)).toBe(403);
  expect(await statusOf(url, { Host: "foreign.test" })).toBe(403);
  for (const foreign of ["http://foreign.test", "http://127.0.0.1:1", "null"])
    expect(await statusOf(url, { Origin: foreign })).toBe(403);
  expect(await statusOf(url, { Host: "localhost:9000", Origin: "http://localhost:9000" })).toBe(200);
  expect(await statusOf(url, { Host: "forwarded.test", Origin: "https://forwarded.test" })).toBe(200);
  expect(await statusOf(`${origin}/`, { Host: "forwarded.test" })).toBe(403);
});

test("the browser is opened with a ticket that works once", async ({ computer }) => {
  const [BROWSER, record] = [
    computer.write("browser", '#!/bin/sh\necho "$1" > seen && mv seen opened\n'),
    path.join(computer.home, "opened"),
  ];
  chmodSync(BROWSER, 0o755);
  const { url } = await computer.launch({ words: [], environment: { BROWSER } });
  await expect.poll(() => existsSync(record)).toBe(true);
  const ticket = readFileSync(record, "utf8").trim();
  expect(ticket).not.toContain(new URL(url).pathname.slice(1, -1));
  expect((await fetch(ticket)).url).toBe(url);
  expect(await statusOf(ticket)).toBe(403);
});

test("the page loads nothing from elsewhere, and shows text as text", async ({ explorer, page, server }) => {
  const elsewhere: string[] = [];
  page.on("request", (request) => request.url().startsWith(server.url) || elsewhere.push(request.url()));
  await page.reload();
  await explorer.write('#warning <b id="x">\nint puts(const char *);\nint main(void) { puts("<b id=x>bold</b>"); }');
  await expect(explorer.output).toContainText(/<b id="x">.*<b id=x>bold<\/b>/);
  await expect(explorer.assembly).toContainText("<b id=x>");
  await expect(page.locator("#x")).toHaveCount(0);
  expect(elsewhere).toEqual([]);
});

test("source cannot reach the user's files, even without the kernel's help", async ({ computer, page }) => {
  const file = computer.write("notes.h", `int ${PRIVATE};`);
  await page.goto((await launchOnOldKernel(computer)).url);
  const explorer = new Explorer(page);
  const attempts = [
    `#include "${file}"`,
    '#include "notes.h"',
    `#include <../../../../..${file}>`,
    `char all[] = {\n#embed "${file}"\n};`,
    `asm(".incbin \\"${file}\\"");`,
    'asm(".include \\"notes.h\\"");',
  ];
  for (const source of attempts) {
    await explorer.write(`#if __has_include("${file}")\n#error\n#endif\n`);
    await expect(explorer.status).toHaveText("Nothing to run");
    await explorer.write(source);
    await expect(explorer.output, source).toContainText("No such file");
  }
  await explorer.write(
    `#include <stdio.h>\nint main(void) { return 40 + !fopen("${file}", "r") + !fopen("made", "w"); }`,
  );
  await expect(explorer.status).toHaveText("Program returned: 42");
});

test("flags can neither read nor write files", async ({ explorer, computer, page }) => {
  const [file, made] = [computer.write("notes.h", PRIVATE), path.join(computer.home, "made")];
  for (const flags of [
    `-include ${file}`,
    `@${file}`,
    `-I${computer.home}`,
    `-o ${made}`,
    `-MF${made}`,
    `-Wl,-Map=${made}`,
    `-T${file}`,
    file,
  ]) {
    await page.getByLabel("Extra flags").fill(flags);
    await expect(explorer.output).toContainText(`'${flags.split(" ")[0] ?? ""}' cannot be used in the explorer`);
  }
  expect(existsSync(made)).toBe(false);
});

test("a file's name cannot lead out of the project", async ({ server, computer, request }) => {
  const made = path.join(computer.home, "made.py");
  for (const name of [made, `../..${made}`]) {
    const project = {
      files: [{ name, language: "python", text: "" }],
      target: "x86_64",
      level: "0",
      flags: "",
      intel: false,
    };
    const response = await request.post(`${server.url}api/python`, { data: { project, file: name } });
    expect(await response.text()).toContain("cannot be the name of a file");
  }
  expect(existsSync(made)).toBe(false);
});

test("C is stopped at its limits of steps, output and memory", async ({ explorer }) => {
  await explorer.write("int main(void) { for (;;); }");
  await expect(explorer.output).toContainText(/limit of \d+ steps/);
  await explorer.write('int puts(const char *);\nint main(void) { for (;;) puts("more and more and more"); }');
  await expect(explorer.output).toContainText("bytes of output");
  await explorer.write("char *malloc(unsigned long);\nint main(void) { for (;;) *malloc(1 << 20) = 1; }");
  await expect(explorer.output).toContainText("bytes of memory");
});

test("a worker that never ends, or crashes, leaves the server and the text", async ({ explorer, server, page }) => {
  // No input is known to do either, so the test stops, and later kills, the worker that its own server started.
  const signalWorker = (signal: string): void => workersOf(server).forEach((worker) => process.kill(worker, signal));
  const stepFrozen = async (): Promise<void> => {
    await explorer.step("Instruction");
    await expect(explorer.status).toHaveText("Paused");
    await expect.poll(() => workersOf(server).length).toBe(1);
    signalWorker("SIGSTOP");
    await Promise.all([page.waitForRequest(/session/), explorer.press("Line")]);
  };
  await explorer.example("Recursion");
  await stepFrozen();
  await expect(explorer.output).toContainText("more than 10 seconds, so it was stopped");
  await stepFrozen();
  await page.waitForTimeout(2000);
  signalWorker("SIGKILL");
  await expect(explorer.output).toContainText("the compiler stopped unexpectedly");
  await explorer.step("Continue");
  await expect(explorer.output).toContainText("24");
});

test("Python has neither the user's files nor the network, and has limits", async ({ explorer, computer }) => {
  const file = computer.write("notes.txt", PRIVATE);
  const { mode } = statSync(file);
  let connections = 0;
  const listener = http
    .createServer()
    .on("connection", () => connections++)
    .listen(0, "127.0.0.1")
    .unref();
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  const attempts = [
    `open("${file}").read()`,
    `open("${file}", "w")`,
    `os.chmod("${file}", 0)`,
    `os.remove("${file}")`,
    `os.listdir("${computer.home}")`,
    `socket.create_connection(("127.0.0.1", ${port}))`,
    "os.fork()",
    "bytearray(1 << 31)",
  ];
  const tries = attempts.map(
    (attempt) => `try: print(${attempt})\nexcept (PermissionError, MemoryError): print("refused")\n`,
  );
  await explorer.choose("Language", "python");
  await explorer.write(`import os, socket\n${tries.join("")}`);
  await expect(explorer.page.getByLabel("Standard output")).toHaveText("refused\n".repeat(attempts.length));
  listener.close();
  expect([connections, readFileSync(file, "utf8"), statSync(file).mode]).toEqual([0, PRIVATE, mode]);
  await explorer.write('while True: print("more" * 100)');
  await expect(explorer.output).toContainText("it printed more than");
  await explorer.write("import time\ntime.sleep(1000)");
  await expect(explorer.output).toContainText("it ran for more than");
});

test("gcc cannot read the user's files", async ({ explorer, computer, page }) => {
  await explorer.write(`#include "${computer.write("notes.h", `int ${PRIVATE};`)}"`);
  await explorer.press("Compare");
  await explorer.choose("Compiler to compare", "gcc");
  await expect(page.getByRole("region", { name: "Comparison" })).toContainText("Permission denied");
  await expect(page.locator("body")).not.toContainText(PRIVATE);
});

test("what cannot be confined is not run, and the page says why", async ({ computer, page }) => {
  await page.goto((await launchOnOldKernel(computer)).url);
  const explorer = new Explorer(page);
  await explorer.press("Compare");
  await explorer.choose("Compiler to compare", "gcc");
  await expect(page.getByRole("region", { name: "Comparison" })).toContainText(/is not run.*lacks Landlock/);
  await explorer.choose("Language", "python");
  await expect(explorer.output).toContainText(/is not run.*lacks Landlock/);
});

test("without python3 the page says so", async ({ computer, page }) => {
  await page.goto((await computer.launch({ environment: { PATH: computer.home } })).url);
  const explorer = new Explorer(page);
  await explorer.choose("Language", "python");
  await expect(explorer.output).toContainText("there is no python3 on PATH");
});
