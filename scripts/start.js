// Installs what is missing, builds the studio as quickly as it can be, and serves it.
import { buildStudio } from "./studio.js";

await buildStudio("web");
await import("../server/main.js");
