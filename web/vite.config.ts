import { defineConfig } from "vite";

// The server embeds one flat folder, and serves it under a secret path.
export default defineConfig({
  base: "./",
  logLevel: "warn",
  build: { assetsDir: "", chunkSizeWarningLimit: 1024, modulePreload: false, reportCompressedSize: false },
});
