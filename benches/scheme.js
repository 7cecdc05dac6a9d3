// Scheme in the browser, beside Guile's interpreter.
import { ask } from "../scripts/shell.js";
import { inBrowser, median, report } from "./harness.js";

const ROUNDS = 7;
const FIB = "(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))";
/** Guile times the call itself, so that its start is left out. */
const TIMED = `(let ((start (get-internal-real-time)))
  (fib 27)
  (display (/ (* 1000.0 (- (get-internal-real-time) start)) internal-time-units-per-second)))`;

export async function scheme() {
  console.log("Scheme: (fib 27), on one core");
  const peer = median(
    Array.from({ length: ROUNDS }, () => Number(ask("guile", ["--no-auto-compile", "-c", FIB + TIMED]))),
  );
  if (peer) report("Guile's interpreter", peer);
  else console.log("  Guile did not run; install Debian's guile-3.0 to compare with it.");

  const times = await inBrowser("engine", (page) =>
    page.evaluate((job) => window.bench.enter([["film.fly", btoa(job.script)]], "(fib 27)", job.rounds), {
      script: FIB,
      rounds: ROUNDS,
    }),
  );
  report("Flyby in Chromium", median(times), peer ? `${(peer / median(times)).toFixed(1)} times as fast` : "");
}
