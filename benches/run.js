// Runs every benchmark, or those named: npm run bench -- rendering
await import("../scripts/build.js");

// Imported after the build, which installs the packages that they need.
const benchmarks = {
  ...(await import("./rendering.js")),
  ...(await import("./gpu.js")),
  ...(await import("./release.js")),
  ...(await import("./likeness.js")),
  films: (await import("./films.js")).films,
  strips: (await import("./films.js")).strips,
  ...(await import("./earth.js")),
  ...(await import("./growth.js")),
  ...(await import("./drawing.js")),
  ...(await import("./art.js")),
  ...(await import("./molecules.js")),
  ...(await import("./production.js")),
  ...(await import("./scheme.js")),
  latency: (await import("./latency.js")).latency,
  ...(await import("./listener.js")),
};
const asked = process.argv.slice(2);
for (const [name, benchmark] of Object.entries(benchmarks)) {
  if (asked.length === 0 || asked.includes(name)) await benchmark();
}
export {};
