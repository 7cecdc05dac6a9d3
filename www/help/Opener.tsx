// The manual is large, so it is fetched when it is first opened.
import { useSignal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { say } from "../console/log";
import { describe } from "../engine/helper";
import { dialog } from "../state";

export function Help() {
  const loaded = useSignal<FunctionComponent>();
  useEffect(() => {
    import("./Help").then(
      ({ Help }) => (loaded.value = Help),
      (error: unknown) => {
        dialog.value = undefined;
        say("error", `The help cannot be fetched: ${describe(error)}`);
      },
    );
  }, [loaded]);
  return loaded.value ? <loaded.value /> : null;
}
