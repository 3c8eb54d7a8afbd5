/** A first lab in compilers, task by task, with programs of our own. */

import { expect, line, test } from "./support";

const HELLO = '#include <stdio.h>\nint main() {\n    printf("Good morning\\n");\n    return 0;\n}\n';

test("task 1: the assembly of gcc's command line, from vitric and from gcc", async ({ explorer, page }) => {
  await explorer.write(HELLO);
  await page.getByLabel("Extra flags").fill("-O -fomit-frame-pointer");
  await expect(explorer.assembly).toContainText(/subq\s+\$8, %rsp.*call\s+printf/);
  await expect(explorer.assembly).not.toContainText(/%rbp|\.globl/);
  await page.getByLabel("Directives").check();
  await expect(explorer.assembly).toContainText(/\.globl\s+main/);
  await explorer.press("Compare");
  await explorer.choose("Compiler to compare", "gcc");
  const gcc = page.getByLabel("Comparison listing");
  await expect(gcc).toContainText(".LFB");
  await line(explorer.source, "printf").hover();
  await expect(gcc.locator(".lit")).toContainText([/call\s+puts/]);
});

test("task 2: the smallest program, with each instruction explained", async ({ explorer, page }) => {
  await explorer.write("int main()\n{\n    return 0;\n}\n");
  await expect(explorer.assembly.locator(".cm-line")).toHaveText([
    "main:",
    /pushq\s+%rbp/,
    /movq\s+%rsp, %rbp/,
    /movl\s+\$0, %eax/,
    /popq\s+%rbp/,
    "ret",
  ]);
  await expect(explorer.status).toHaveText("Program returned: 0");
  await explorer.assembly.getByText("movl").hover();
  await expect(page.getByRole("tooltip")).toContainText("Copies the number 0 into %eax.");
  await explorer.assembly.getByText("%rsp").hover();
  await expect(page.getByRole("tooltip")).toContainText("The stack pointer");
});

test("task 3: variables have places on the stack", async ({ explorer }) => {
  await explorer.write("int main()\n{\n    int x = 7;\n    int y = 8;\n    int both = x + y;\n    return both;\n}\n");
  await expect(explorer.assembly).toContainText(/movl\s+\$7, -4\(%rbp\)\s+movl\s+\$8, -8\(%rbp\).*addl.*-12\(%rbp\)/);
  await expect(explorer.status).toHaveText("Program returned: 15");
});

test("task 4: constants are folded, and a missing header is named", async ({ explorer }) => {
  const body = 'int main()\n{\n    int both = 7 + 8;\n    printf("%d = 7 + 8", both);\n}\n';
  await explorer.write(body);
  await expect(explorer.output).toContainText("<stdio.h>");
  await expect(explorer.source.locator(".cm-lintRange")).toHaveText("printf");
  await explorer.write(`#include <stdio.h>\n${body}`);
  await expect(explorer.assembly).toContainText(
    /\.LC0:\s+\.string "%d = 7 \+ 8".*\$15, -4\(%rbp\).*movl\s+\$\.LC0, %edi/,
  );
  await expect(explorer.output).toContainText("15 = 7 + 8");
  await expect(explorer.source.locator(".cm-lintRange")).toHaveCount(0);
});

test("task 5: lines share a colour and light up, both ways", async ({ explorer }) => {
  await explorer.write("int main()\n{\n    int once = 21;\n    int twice = once + once;\n    return twice;\n}\n");
  await expect(explorer.assembly).toContainText("$21");
  const [written, compiled] = [line(explorer.source, "21"), line(explorer.assembly, "$21")];
  const colour = (element: Element): string => getComputedStyle(element).backgroundColor;
  await explorer.output.hover();
  await expect(compiled).toHaveCSS("background-color", await written.evaluate(colour));
  await expect(line(explorer.assembly, "addl")).not.toHaveCSS("background-color", await written.evaluate(colour));
  await written.hover();
  await expect(explorer.assembly.locator(".lit")).toHaveText([/\$21/]);
  await line(explorer.assembly, "addl").hover();
  await expect(explorer.source.locator(".lit")).toHaveText([/once \+ once/]);
});

test("task 6: a loop in Intel's syntax", async ({ explorer, page }) => {
  await page.getByLabel("Intel").check();
  await expect(explorer.assembly).toContainText(/mov\s+DWORD PTR \[rbp-8\], 0.*jmp\s+\.L2.*jle\s+\.L3/);
  await expect(explorer.output).toContainText("= 55");
  await line(explorer.assembly, /add\s+DWORD PTR \[rbp-12\], 1/)
    .getByText("add")
    .hover();
  await expect(page.getByRole("tooltip")).toContainText("Adds the number 1 to the 4 bytes at address rbp − 12.");
});

test("Python: bytecode with linked lines, output and errors", async ({ explorer, page }) => {
  await explorer.choose("Language", "python");
  await explorer.write('def show():\n    x = 7\n    both = 7 + 8\n    print(both, "from", x)\nshow()\n');
  const bytecode = page.getByLabel("Bytecode listing");
  await expect(bytecode).toContainText(/MAKE_FUNCTION.*STORE_FAST\s+\d+\s+\(both\)/);
  await expect(explorer.output).toContainText("15 from 7");
  await line(explorer.source, "7 + 8").hover();
  await expect(bytecode.locator(".lit")).toContainText([/15/, /both/]);
  await explorer.write("def show(:\n    pass\n");
  await expect(explorer.output).toContainText("main.py:1");
  await explorer.choose("Language", "c");
  await expect(explorer.source).toContainText("sum_to");
});

test("arguments and standard input reach the program", async ({ explorer, page }) => {
  await explorer.example("Arguments and input");
  await expect(explorer.output).toContainText("apples: 12");
  await page.getByRole("textbox", { name: "Arguments" }).fill("'ripe pears'");
  await page.getByRole("textbox", { name: "Standard input" }).fill("40\n2");
  await expect(explorer.output).toContainText("ripe pears: 42");
});

test("a file without main still shows its assembly", async ({ explorer }) => {
  await explorer.write("int square(int n) { return n * n; }");
  await expect(explorer.assembly).toContainText("imull");
  await expect(explorer.status).toHaveText("Nothing to run");
});
