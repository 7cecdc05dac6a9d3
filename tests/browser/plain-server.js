// Serves the built site under a sub-path, and knows nothing of Flyby.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const LESSON = '<!doctype html><canvas width="320" height="180"></canvas>';

export async function plainServer() {
  const server = createServer(({ url }, response) => {
    // Many hosts do this.
    if (url.endsWith("/index.html")) return response.writeHead(308, { location: url.replace("index.html", "") }).end();
    const path = url.replace(/^\/class\/flyby\//, "dist/").replace(/\/$/, "/index.html");
    try {
      const body = url === "/lesson.html" ? LESSON : readFileSync(path.startsWith("dist/") ? path : "");
      response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}
