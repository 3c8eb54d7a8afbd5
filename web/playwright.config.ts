import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(path.delimiter);
const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  folders.map((folder) => path.join(folder, name)),
);
const executablePath = candidates.find((file) => existsSync(file));
if (!executablePath) throw new Error("there is no chromium on PATH");

export default defineConfig({
  testDir: "tests",
  projects: [
    { name: "tests", testMatch: "*.spec.ts" },
    { name: "benchmark", testMatch: "*.bench.ts" },
  ],
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1280, height: 900 },
    launchOptions: { executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] },
  },
});
