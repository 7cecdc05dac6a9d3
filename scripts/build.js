// Builds the studio into dist/, which any static server can serve.
import { compressSite } from "./site.js";
import { buildStudio } from "./studio.js";

await buildStudio("site");
await compressSite();
