// The service worker. The build puts VERSION and FILES before this, so that a new build is a new worker.
/* global VERSION, FILES */
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Two sites on one host share its caches.
const PREFIX = `flyby ${worker.registration.scope} `;
const NAME = PREFIX + VERSION;

worker.addEventListener("install", (event) => {
  const requests = FILES.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(NAME).then((cache) => cache.addAll(requests)));
});

// This waits until no page of an older build is open, since those still need their files.
worker.addEventListener("activate", (event) => {
  const isOld = (/** @type {string} */ name) => name.startsWith(PREFIX) && name !== NAME;
  const cleared = caches.keys().then((names) => Promise.all(names.filter(isOld).map((name) => caches.delete(name))));
  event.waitUntil(cleared.then(() => worker.clients.claim()));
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
      ? kept().then((response) => response ?? fetch(request))
      : fetch(request).catch(async () => (await kept()) ?? Response.error()),
  );
});
