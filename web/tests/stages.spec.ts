import { readFileSync } from "node:fs";
import { expect, line, test } from "./support";

const MENU = JSON.parse(readFileSync(new URL("../../examples/menu.json", import.meta.url), "utf8")) as {
  title: string;
  examples: { title: string }[];
}[];
/** The examples that end otherwise than with 0. */
const ENDINGS: Record<string, string | undefined> = {
  "The smallest program": "Program returned: 3",
  "Calls on the ULM": "Program returned: 3",
  "A null pointer": "Fault",
  "Use after free": "Check failed",
  "A wrong prototype": "Not built",
};

for (const course of MENU) {
  test(`the examples work: ${course.title}`, async ({ explorer, page }) => {
    for (const { title } of course.examples) {
      await explorer.write("wrong (");
      await expect(explorer.status).toHaveText("Not built");
      await explorer.example(title);
      await expect(explorer.status, title).toHaveText(ENDINGS[title] ?? /returned: 0|Nothing to run|Paused/);
      await expect(page.locator(".notice:visible"), title).toHaveCount(0);
      await expect(explorer.stage.locator(".cm-line, .scroller > *").first()).toBeVisible();
    }
  });
}

test("the front end: macros, tokens and the tree", async ({ explorer }) => {
  await explorer.example("Macros");
  await expect(line(explorer.stage, "CARELESS")).toContainText("4 + 1 * 4 + 1");
  await expect(line(explorer.stage, "CARELESS").locator(".expanded").first()).toHaveAttribute("title", /SIDES/);
  await expect(explorer.stage.locator(".expanded", { hasText: "*" }).last()).toHaveAttribute(
    "title",
    /#define CARELESS\(x\) x \* x/,
  );
  await explorer.tab("Tokens");
  await expect(line(explorer.stage, "return").locator(".token")).toHaveText(["return", "0", ";"]);
  await explorer.example("The syntax tree");
  await expect(explorer.stage).toContainText(/binary \/ : double.*convert : double.*binary \+ : int/);
});

test("the optimiser: IR, passes with remarks, and the graph", async ({ explorer, page }) => {
  await explorer.example("A loop folded away");
  await expect(page.locator(".purpose")).toContainText("out of memory");
  await page.getByRole("option", { name: /delete-loops/ }).click();
  await expect(page.locator(".remarks .done")).toContainText("loop");
  await expect(explorer.stage.locator(".cm-line.added").first()).toBeVisible();
  await explorer.tab("IR");
  await expect(explorer.stage).toContainText("branch");
  await page.getByRole("radio", { name: "After" }).check();
  await expect(explorer.stage).toContainText("450");
  await explorer.example("Branches and loops");
  await expect(page.locator(".graph .block")).toHaveCount(7);
  await expect(page.locator(".graph .edge")).toHaveCount(8);
});

test("live ranges spill only where registers are few", async ({ explorer, page }) => {
  await explorer.example("Too few registers");
  await expect(page.locator(".bar.spilled").first()).toHaveAttribute("title", /made by line \d+, is spilled/);
  await explorer.choose("Target", "sparc");
  await expect(page.locator(".lane .head")).toContainText(["%l0"]);
  await expect(page.locator(".bar.spilled")).toHaveCount(0);
});

test("an object's hole is filled in the image, which is then loaded", async ({ explorer, page }) => {
  await explorer.example("Linking two files");
  await expect(explorer.stage).toContainText(/e8 00 00 00 00\s+call.*↳ advance − 4\s+R_X86_64_PLT32/);
  await expect(explorer.output).toContainText("107");
  await explorer.tab("Linked");
  await expect(page.locator("tr.own:visible")).toContainText([
    /main\.c\s*main/,
    /counter\.c\s*advance/,
    /counter\.c\s*count/,
  ]);
  await page.getByLabel("Your code").check();
  await expect(explorer.stage).toContainText(/call\s+0x\w+ <advance>/);
  await explorer.example("Loading");
  await expect(page.locator(".area strong")).toContainText(["stack", "heap", "bss", "data", "text"]);
  const address = await page.getByRole("group", { name: "bss" }).locator(".symbol small").innerText();
  await expect(explorer.output).toContainText(`bss 0x${address}`);
});

test("layouts show padding for each target, and vtables", async ({ explorer, page }) => {
  await explorer.example("Padding");
  await explorer.press("Compare targets");
  await explorer.choose("Target to compare", "i386");
  await expect(page.getByRole("article", { name: "struct careless" })).toContainText([
    /24 bytes.*10 bytes of padding/,
    /20 bytes.*6 bytes of padding/,
  ]);
  await explorer.example("Classes and vtables");
  await expect(page.getByRole("article", { name: "class Box" }).locator("li")).toHaveText([
    "Box.area()",
    "Shape.edge()",
  ]);
  await expect(explorer.output).toContainText("9 15");
});

test("the second pane shows another target, and explains it", async ({ explorer, page }) => {
  await explorer.example("x86 and ARM");
  await line(page.getByLabel("Comparison listing"), /str\s+r0, \[fp, #-8\]/)
    .getByText("str")
    .hover();
  await expect(page.getByRole("tooltip")).toContainText("Stores r0 into the memory at address fp − 8.");
});

test("C and assembly are linked together", async ({ explorer }) => {
  await explorer.write("int triple(int);\nint main(void) { return triple(14); }\n");
  await expect(explorer.output).toContainText(/undefined.*triple/);
  await explorer.addFile("triple.s", ".globl triple\ntriple:\n  leal (%rdi,%rdi,2), %eax\n  ret\n");
  await expect(explorer.status).toHaveText("Program returned: 42");
});

test("a wrong prototype is refused, with both declarations", async ({ explorer }) => {
  await explorer.example("A wrong prototype");
  await expect(explorer.output).toContainText(/main\.c.*twice\.c|twice\.c.*main\.c/);
});

test("only the lines in view are drawn, however long the file", async ({ page, computer }) => {
  const text = Array.from({ length: 5000 }, (_, number) => `int f${number}(int n) { return n + ${number}; }\n`).join(
    "",
  );
  const { url } = await computer.launch({ words: ["--no-open", computer.write("long.c", text)] });
  await page.addInitScript(() => {
    const note = (): unknown =>
      (document.title = String(Math.max(Number(document.title) || 0, document.querySelectorAll(".cm-line").length)));
    addEventListener("DOMContentLoaded", () =>
      new MutationObserver(note).observe(document.body, { subtree: true, childList: true }),
    );
  });
  await page.goto(url);
  for (const [stage, shown] of [
    ["Assembly", "f0:"],
    ["IR", "@f0"],
    ["Object", ".text"],
    ["Assembly", "f0:"],
  ] as const) {
    await page.getByRole("tab", { name: stage, exact: true }).click();
    await expect(page.locator(".stages")).toContainText(shown);
  }
  await page.getByLabel("Intel").check();
  await expect(page.locator(".stages")).toContainText("DWORD");
  expect(Number(await page.title())).toBeLessThan(1000);
});

test("the keyboard alone reaches the stages and the explanations", async ({ explorer, page }) => {
  await expect(explorer.assembly).toBeVisible();
  for (const key of ["F6", "F6", "F6"]) await page.keyboard.press(key);
  await expect(explorer.source).toBeFocused();
  for (const key of ["F6", "F6", "ArrowDown"]) await page.keyboard.press(key);
  await expect(page.locator(".strip:visible")).toContainText("Moves the stack pointer down and stores %rbp there.");
  await expect(explorer.source.locator(".lit")).toContainText("sum_to(int");
  for (const key of ["F6", "F6", "ArrowRight"]) await page.keyboard.press(key);
  await expect(page.getByLabel("Object bytes")).toContainText("55");
});
