// Installs what is missing, builds the studio and serves it.
await import("./build.js");
await import("./serve.js");
export {};
