// Shows whether the processor or the graphics card is painting the picture, and lets the user choose.
import { computed, effect } from "@preact/signals";
import { Circle, CircleCheck } from "lucide-preact";
import type { BackEnd } from "../../pkg/flyby";
import { say } from "../console/log";
import { Menu } from "../parts/Menu";
import { chooseRenderer, gpuState, painters, renderer } from "../state";
import { show } from "./notice";
import { isFromCard } from "./screen";

const CHOICES: [BackEnd, string][] = [
  ["auto", "Automatic"],
  ["gpu", "Graphics card"],
  ["cpu", "Processor"],
];

const account = computed(() => {
  const state = gpuState.value;
  if (state?.kind === "ready" && painters.isCompiling.value)
    return "the processor, while the graphics card compiles its shaders";
  if (state?.kind === "ready")
    return isFromCard.value ? `the graphics card (${state.name})` : "the processor, which suits this frame better";
  if (state?.kind === "unusable") return `the processor. The graphics card is not used, since ${state.cause}`;
  return state?.kind === "starting" ? "the processor, while the graphics card starts" : "the processor";
});

effect(() => {
  const state = gpuState.value;
  // A computer without a card has nothing to be told, unless one was asked for.
  if (state?.kind !== "unusable" || (!state.wasReady && renderer.peek() !== "gpu")) return;
  const message = `The processor paints the picture. The graphics card cannot be used, since ${state.cause}.`;
  say("note", message);
  show({ message, offer: { label: "Try again", choose: () => chooseRenderer(renderer.peek()) } });
});

export function RendererMenu() {
  const items = CHOICES.map(([own, label]) => ({
    label,
    isChecked: own === renderer.value,
    icon: own === renderer.value ? CircleCheck : Circle,
    choose: () => chooseRenderer(own),
  }));
  return (
    <Menu
      label={`Renderer: ${account.value}`}
      class="quiet renderer"
      items={items}
      note={`Painted by ${account.value}.`}
    >
      {isFromCard.value ? "GPU" : "CPU"}
    </Menu>
  );
}
