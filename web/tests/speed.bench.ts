/** The explorer's figures. `cargo xtask bench-explorer` runs this on a release build; nothing here asserts a time. */

import { execFileSync, spawnSync } from "node:child_process";
import path from "node:path";
import { Explorer, VITRIC, expect, test } from "./support";

function report(label: string, times: number[]): void {
  const at = (share: number): string =>
    (times.toSorted((first, second) => first - second)[Math.floor(share * times.length)] ?? NaN).toFixed(2);
  console.log(`${label}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, of ${times.length}`);
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Functions of twenty lines, with loops, branches and calls. */
function program(lines: number): string {
  const part = (number: number): string => `
int sort${number}(int *items, int count, const char *name) {
    int swaps = 0;
    for (int i = 1; i < count; i++) {
        int item = items[i], j = i;
        while (j > 0 && items[j - 1] > item) {
            items[j] = items[j - 1];
            swaps++;
            j--;
        }
        items[j] = item;
    }
    unsigned hash = ${number};
    for (size_t k = 0; k < strlen(name); k++)
        hash = hash * 31 + name[k] % ${number + 7};
    if (swaps > ${number})
        printf("%s: %d %u\\n", name, swaps, hash);
    return swaps + hash / ${number + 3};
}
`;
  return `#include <stdio.h>\n#include <string.h>\nint main(void) {}\n${Array.from({ length: lines / 20 }, (_, number) => part(number)).join("")}`;
}

test("from a request to its assembly", async ({ server }) => {
  const times: number[] = [];
  for (let round = 0; round < 200; round++) {
    const project = {
      files: [{ name: "a.c", language: "c", text: `${program(200)}// ${round}` }],
      target: "x86_64",
      level: "2",
      flags: "",
      intel: false,
    };
    const body = JSON.stringify({ job: "inspect", stage: "assembly", file: "a.c", project });
    let answer = "";
    times.push(
      await timed(async () => (answer = await (await fetch(`${server.url}api/job`, { method: "POST", body })).text())),
    );
    expect(answer).toContain("sort9:");
  }
  report("200 lines at -O2", times);
});

test("from the command to a usable page", async ({ computer, browser }) => {
  const times: number[] = [];
  for (let round = 0; round < 10; round++) {
    const page = await browser.newPage();
    const isUsable = (): boolean =>
      ["pushq", "Program returned"].every((text) => document.body.textContent.includes(text));
    times.push(
      await timed(async () => page.goto((await computer.launch()).url).then(() => page.waitForFunction(isUsable))),
    );
    await page.close();
  }
  report("assembly and output on screen, in a browser that is running", times);
});

test("typing in a long file", async ({ computer, page }) => {
  await page.goto((await computer.launch({ words: ["--no-open", computer.write("long.c", program(5000))] })).url);
  const explorer = new Explorer(page);
  await expect(explorer.status).toHaveText("Program returned: 0");
  await explorer.source.focus();
  await page.keyboard.press("Control+End");
  const record = await page.evaluateHandle(() => {
    const times = { keys: [] as number[], stalls: [] as number[] };
    const afterPaint = (start: number) => () => setTimeout(() => times.keys.push(performance.now() - start));
    addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(afterPaint(timeStamp)), { capture: true });
    new PerformanceObserver((list) => times.stalls.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: "longtask",
    });
    return times;
  });
  for (let round = 0; round < 8; round++) {
    // The pause lets the file be compiled, so that its assembly arrives during the next burst.
    await page.keyboard.type(`int added${round} = 12345;\n`, { delay: 60 });
    await page.waitForTimeout(400);
  }
  const { keys, stalls } = await record.jsonValue();
  report("from a key to its frame, 5,000 lines", keys);
  console.log(`tasks over 50 ms: ${stalls.length}, the longest ${Math.max(0, ...stalls)} ms`);
});

test("compiling an empty file", async ({ computer }) => {
  const [empty, source] = [path.join(computer.home, "empty"), computer.write("empty.c", "")];
  execFileSync("rustc", ["-O", computer.write("empty.rs", "fn main() {}"), "-o", empty]);
  const extra: number[] = [];
  for (let round = 0; round < 1000; round++) {
    const compiling = await timed(() => spawnSync(VITRIC, ["-c", source, "-o", `${source}.o`], { stdio: "ignore" }));
    extra.push(compiling - (await timed(() => spawnSync(empty, { stdio: "ignore" }))));
  }
  report("beyond an empty Rust process", extra);
});
