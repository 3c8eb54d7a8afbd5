/** Work that is kept, shared and opened. */

import { readFileSync } from "node:fs";
import { strFromU8, unzipSync, unzlibSync } from "fflate";
import { Computer, Explorer, expect, test } from "./support";

/** Made by the first release. It must open in every later one. */
const VERSION_1 =
  "vitric:1:eJxdUcFOwzAM_ZXIXEB0iBVORdx2HT9AOXip11pL0ipJO1DVf8dppa5w87P9_OznESJHQ1AAZHBmQwGKzxEc2pTDJy1pg67usU6JBCN9Rwnv2GnTV6RKaWtKKB27qCyyux9arh7UqDzF3jv1oR7V8U1NpYMp28xu_s5uCCvyG4GKzuxI6K_PifqVAerIw22xiL6m1Ireplk0kBG0T6cYrOUU2B2O77lg2S3VzmgCZRCa9hoO7GmeF9a8bm2HnkProBhnJI74xZxVLEiL3sjl_-Re5ErZqO4tuRgWMruuj0uoG9KXVXFguqYDQiB7Mj9SP3nCS9fyzJVXpKfcXiGGQJEnL7o2cOS06W4__QKlHY8r";

test("a link reopens the whole state on another computer", async ({ explorer, server, browser }) => {
  await explorer.example("Linking two files");
  await explorer.choose("Target", "arm");
  await explorer.tab("Step");
  await explorer.step("Over");
  const link = await explorer.link();
  const { port, pathname } = new URL(server.url);
  expect(link).toMatch(/^vitric:1:[\w-]+$/);
  const content = strFromU8(unzlibSync(Buffer.from(link.slice(9), "base64url")));
  expect([port, pathname.slice(1, -1)].filter((word) => content.includes(word))).toEqual([]);
  await server.stop();

  const other = new Computer();
  try {
    const there = new Explorer(await browser.newPage());
    await there.page.goto((await other.launch({ words: ["--no-open", link] })).url);
    await expect(there.source.locator(".standing")).toContainText("advance(5)");
    await expect(there.page.locator('.globals [data-name="count"] .value')).toHaveText("102");
    expect(await there.link()).toBe(link);
  } finally {
    await other.clear();
  }
});

test("a pasted link of version 1 opens, and the work that it replaces is kept", async ({ explorer, page }) => {
  await explorer.write("int precious;");
  await explorer.source.evaluate((element, link) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", link);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, VERSION_1);
  await expect(explorer.status).toHaveText("Program returned: 42");
  await expect(page.getByLabel("Comparison listing")).toContainText("retl");
  await explorer.press("Open");
  await page.getByRole("button", { name: /sum\.c/ }).click();
  await expect(explorer.source).toHaveText("int precious;");
});

test("a damaged or newer link is refused with the reason", async ({ explorer, page }) => {
  for (const [link, reason] of [
    [VERSION_1.slice(0, 60), "damaged"],
    [VERSION_1.replace(":1:", ":99:"), "newer"],
  ] as const) {
    await explorer.press("Open");
    await page.getByRole("textbox", { name: "Link" }).fill(link);
    await explorer.press("Open link");
    await expect(page.locator(".toast")).toContainText(reason);
    await expect(explorer.source).toContainText("sum_to");
  }
});

test("work survives a reload, and a restart on another port", async ({ explorer, page, server, computer }) => {
  await explorer.write("int main(void) { return 17; }");
  await explorer.choose("Target", "sparc");
  await page.reload();
  await expect(explorer.source).toContainText("return 17");
  const saved = page.waitForResponse(
    (response) => response.request().postData()?.includes("return 18") === true && response.url().includes("/work/"),
  );
  await explorer.write("int main(void) { return 18; }");
  await saved;
  await server.stop();
  await explorer.choose("Target", "arm");
  await expect(page.getByRole("alert")).toContainText("The server has stopped");
  await page.goto((await computer.launch()).url);
  await expect(explorer.status).toHaveText("Program returned: 18");
  await expect(page.getByLabel("Target", { exact: true })).toHaveValue("sparc");
});

test("files named at launch open with their headers, and can be downloaded", async ({ page, computer }) => {
  const header = computer.write("include/answer.h", "#define ANSWER 42\n");
  computer.write("include/private.h", "#define HIDDEN 1\n");
  computer.write("src/main.c", '\ufeff#include "answer.h"\r\nint main(void) { return ANSWER + MORE; }');
  await page.goto(
    (await computer.launch({ words: ["--no-open", "-I", "include", "-DMORE=1", "--target=arm", "src/main.c"] })).url,
  );
  const explorer = new Explorer(page);
  await expect(page.getByRole("tablist", { name: "Files" }).getByRole("tab")).toHaveText([
    "src/main.c",
    "include/answer.h",
  ]);
  await expect(explorer.status).toHaveText("Program returned: 43");
  await explorer.tab("include/answer.h");
  await explorer.write('#include "private.h"');
  await expect(explorer.output).toContainText(/private\.h.*No such file/);

  const [download] = await Promise.all([page.waitForEvent("download"), explorer.press("Download")]);
  const files = unzipSync(readFileSync(await download.path()));
  expect(strFromU8(files["include/answer.h"] ?? new Uint8Array())).toBe('#include "private.h"');
  expect(readFileSync(header, "utf8")).toBe("#define ANSWER 42\n");
});

test("the theme can be changed, and stays", async ({ explorer, page }) => {
  const background = () => page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
  await expect(explorer.source).toBeVisible();
  const light = await background();
  await explorer.press("Light or dark");
  await page.reload();
  await expect(explorer.source).toBeVisible();
  expect(await background()).not.toBe(light);
});
