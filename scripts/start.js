// Installs what is missing, builds the studio and serves it.
await import("./build.js");
await import("../server/main.js");
export {};
