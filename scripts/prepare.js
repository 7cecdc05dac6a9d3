// npm runs this before it packs the project or installs it from git. It also does after an install in the checkout
// itself, where the build can wait for npm start.
import { relative } from "node:path";
import { root } from "./shell.js";

const { npm_command: command = "", INIT_CWD: from = "" } = process.env;
if (["pack", "publish"].includes(command) || relative(root, from).startsWith("..")) await import("./build.js");
