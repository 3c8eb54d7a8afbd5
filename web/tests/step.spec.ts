import { expect, line, test } from "./support";

for (const target of ["x86_64", "i386", "arm", "sparc", "ulm"]) {
  test(`recursion is stepped forwards and back on ${target}`, async ({ explorer, page }) => {
    await explorer.example("Recursion");
    await explorer.choose("Target", target);
    const [here, arguments_] = [explorer.source.locator(".standing"), page.locator('.frame [data-name="n"] .value')];
    const machine = () => page.locator(".registers .value, .objects .value, .code .standing").allTextContents();
    await explorer.step();
    await expect(here).toContainText("factorial(4)");
    await explorer.step("Line", "Line", "Line");
    await expect(arguments_).toHaveText(["4", "3"]);
    const before = await machine();
    await explorer.step("Instruction");
    expect(await machine()).not.toEqual(before);
    await explorer.step("Instruction backwards");
    expect(await machine()).toEqual(before);

    await line(explorer.source, "return 1").click();
    await page.keyboard.press("F9");
    await explorer.step("Continue");
    await expect(arguments_).toHaveText(["4", "3", "2", "1"]);
    await explorer.step("Out", "Line");
    await expect(page.locator('.current [data-name="rest"] .value')).toHaveText("1");
    await explorer.step("Continue");
    await expect(explorer.status).toHaveText("Program returned: 0");
    await expect(explorer.output).toContainText("24");

    await explorer.step("Continue backwards");
    await expect(here).toContainText("return 1");
    await expect(explorer.output).not.toContainText("24");
    await explorer.step(...Array<string>(5).fill("Line backwards"));
    expect(await machine()).toEqual(before);
  });
}

test("recursion, which only assembly has there, is stepped forwards and back on larc", async ({ explorer, page }) => {
  await explorer.example("Recursion by hand");
  const [frames, argument] = [page.locator(".frame"), page.locator('.register[data-name="$a0"] .value')];
  await line(explorer.source, /li \$v0 0$/).click();
  await page.keyboard.press("F9");
  await explorer.step("Continue");
  await expect(frames).toHaveCount(6);
  await expect(argument).toHaveText("0");
  await explorer.step("Continue");
  await expect(explorer.page.getByLabel("Standard output")).toHaveText("10");
  await explorer.step("Continue backwards", "Out backwards", "Out backwards", "Line backwards", "Line backwards");
  await expect(frames.locator("h4")).toContainText(["start", "triangle", "triangle", "triangle"]);
  await expect(frames).toHaveCount(4);
  await expect(argument).toHaveText("2");
});

test("frames have saved registers, changes are marked, and pointers are arrows", async ({ explorer, page }) => {
  await explorer.example("A linked list");
  await explorer.step("Line", "Line", "Line");
  await expect(page.locator(".current .cell .name")).toContainText(["return address", "saved rbp", "list"]);
  await expect(page.locator(".current .return .value")).toContainText("main+");
  await explorer.step("Line", "Line");
  await expect(page.locator(".block .changed")).toHaveText("10");
  await expect(page.locator(".block.pointed-at")).toHaveCount(1);
  await expect(page.locator('.frame [data-name="list"].pointed-at')).toHaveCount(1);
  await page.getByLabel("Memory to show").fill("fresh");
  await expect(page.locator(".memory-row .byte").first()).toHaveText("0a");
});

test("SPARC shows its windows and delay slots, by keyboard", async ({ explorer, page }) => {
  await explorer.example("Register windows");
  await explorer.step();
  await page.getByLabel("Instructions").focus();
  for (const key of ["i", "i"]) await page.keyboard.press(key);
  await expect(page.locator(".code .standing")).toHaveClass(/delay-slot/);
  await expect(page.locator('.register[data-name="%o0"] .value')).toHaveText("4");
  for (const key of ["i", "i"]) await page.keyboard.press(key);
  await expect(page.locator('.shared .register.changed[data-name="%i0"] .value')).toHaveText("4");
});

test("C and assembly are stepped together", async ({ explorer, page }) => {
  await explorer.example("C with assembly");
  await explorer.step("Line");
  await expect(page.getByRole("tab", { name: "say.s" })).toHaveAttribute("aria-selected", "true");
  await expect(page.locator(".frame h4")).toContainText(["main", "say"]);
  await explorer.step("Out");
  await expect(explorer.output).toContainText("Hello from C");
  await expect(page.getByRole("tab", { name: "main.c" })).toHaveAttribute("aria-selected", "true");
});

test("simple C, which has no calls, is stepped forwards and back on larc", async ({ explorer, page }) => {
  await explorer.choose("Language", "simple");
  await expect(page.getByLabel("Target", { exact: true })).toHaveValue("larc");
  await expect(explorer.output).toContainText("42");
  await explorer.tab("Step");
  await explorer.step("Line");
  await expect(page.locator('.globals [data-name="x"] .value')).toHaveText("42");
  await explorer.step("Line backwards");
  await expect(page.locator('.globals [data-name="x"] .value')).toHaveText("0");
});

test("faults and findings point at their line", async ({ explorer }) => {
  await explorer.example("A null pointer");
  await expect(explorer.output).toContainText(/null\.c:5 null pointer.*in main at null\.c:9/);
  await explorer.tab("Step");
  await explorer.step("Continue");
  await expect(explorer.source.locator(".standing")).toContainText("dot[1]");
  await explorer.example("Use after free");
  await expect(explorer.output).toContainText(/dangling\.c:9 use after free.*dangling\.c:8 the block was freed here/);
  await expect(line(explorer.source, "printf").locator(".cm-lintRange-error").first()).toBeVisible();
});
