import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

// Only our own scripts run. The API and the buckets are wherever the deployment put them.
const POLICY = [
  "default-src 'self'",
  "connect-src *",
  "img-src * data:",
  "media-src *",
  "style-src 'self' 'unsafe-inline'",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build", // The development server injects inline scripts.
  transformIndexHtml: () => [{ tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY } }],
};

export default defineConfig({
  base: "./",
  plugins: [react(), contentSecurityPolicy],
  build: { chunkSizeWarningLimit: 2000, license: { fileName: "licenses.txt" } },
  server: { proxy: { "/api/": "http://127.0.0.1:8080" } },
});
