// Serves the built studio on this machine only.
import { join } from "node:path";
import { preview } from "vite";
import { root, stop } from "./shell.js";

const port = Number(process.env.PORT || 5173);
try {
  await preview({ configFile: join(root, "vite.config.js"), preview: { host: "127.0.0.1", port, strictPort: true } });
} catch (error) {
  stop(`The studio cannot be served on port ${port} (${String(error)}); choose another with PORT=8080 npm start`);
}
console.log(`\nFlyby is at http://127.0.0.1:${port}/`);
