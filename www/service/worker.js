// The service worker. The build puts VERSION, FILES and ON_DEMAND before this, so that a new build is a new worker.
/* global VERSION, FILES, ON_DEMAND */
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Two sites on one host share its caches.
const PREFIX = `flyby ${worker.registration.scope} `;
const NAME = PREFIX + VERSION;

worker.addEventListener("install", (event) => {
  const needed = FILES.filter((file) => !ON_DEMAND.includes(file));
  const requests = needed.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(NAME).then((cache) => cache.addAll(requests)));
});

/**
 * Stores a font or a module that a page has used, from the cache of an older build if that has it.
 * @param {string} path
 */
async function keepUsed(path) {
  const response = (await caches.match(path, { ignoreVary: true })) ?? (await fetch(path));
  if (response.ok) await (await caches.open(NAME)).put(path, response.clone());
  return response;
}

// A page names the files that it used before this worker was there to see them.
worker.addEventListener("message", (event) => {
  const path = String(event.data).replace(worker.registration.scope, "");
  if (ON_DEMAND.includes(path)) event.waitUntil(keepUsed(path).catch(() => undefined));
});

// This waits until no page of an older build is open, since those still need their files.
worker.addEventListener("activate", (event) => {
  const isOld = (/** @type {string} */ name) => name.startsWith(PREFIX) && name !== NAME;
  async function replaceOld() {
    for (const path of ON_DEMAND) if (await caches.match(path, { ignoreVary: true })) await keepUsed(path);
    await Promise.all((await caches.keys()).filter(isOld).map((name) => caches.delete(name)));
  }
  event.waitUntil(replaceOld().then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = (request.url.split(/[?#]/)[0] ?? "").replace(worker.registration.scope, "") || "index.html";
  if (request.method !== "GET" || !FILES.includes(path)) return;
  async function kept() {
    const response = await caches.match(path, { cacheName: NAME, ignoreVary: true });
    // A browser refuses to open a page from a response that came by a redirect, as from /index.html to /.
    return response?.redirected ? new Response(response.body, response) : response;
  }
  // A name with a hash in it never changes its contents. Anything else may be newer on the server.
  event.respondWith(
    path.startsWith("assets/")
      ? kept().then((response) => response ?? (ON_DEMAND.includes(path) ? keepUsed(path) : fetch(request)))
      : fetch(request).catch(async () => (await kept()) ?? Response.error()),
  );
});
