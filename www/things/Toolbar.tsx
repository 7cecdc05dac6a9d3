// The bar above the picture: what to add, what a drag does, and what to do with the selection.
import {
  AlignCenterHorizontal,
  AlignCenterVertical,
  AlignEndHorizontal,
  AlignEndVertical,
  AlignStartHorizontal,
  AlignStartVertical,
  BringToFront,
  ChevronDown,
  ChevronUp,
  CopyPlus,
  Group,
  Hammer,
  Layers,
  MousePointer2,
  Pencil,
  SendToBack,
  Trash2,
  Ungroup,
  Video,
} from "lucide-preact";
import { AddMenu } from "../adding/AddMenu";
import { Narrating } from "../adding/narration";
import { drawing, suitInk } from "../drawing/sheet";
import { IconButton } from "../parts/IconButton";
import { Menu, type MenuItem } from "../parts/Menu";
import { singly } from "../parts/drag";
import { playhead, seek } from "../state";
import { station } from "../workshop/bench";
import { align, canArrange, deleteThings, duplicate, group, isGroup, order, ungroup } from "./actions";
import { selected, tool } from "./selection";

const ALIGNMENTS: MenuItem[] = [
  { label: "Left", icon: AlignStartVertical, choose: () => align("left") },
  { label: "Centre", icon: AlignCenterVertical, choose: () => align("center") },
  { label: "Right", icon: AlignEndVertical, choose: () => align("right") },
  { label: "Top", icon: AlignStartHorizontal, choose: () => align("top") },
  { label: "Middle", icon: AlignCenterHorizontal, choose: () => align("middle") },
  { label: "Bottom", icon: AlignEndHorizontal, choose: () => align("bottom") },
];

const ORDERS: MenuItem[] = [
  { label: "Bring to the front", icon: BringToFront, choose: () => order("front") },
  { label: "Bring forward", icon: ChevronUp, choose: () => order("forward") },
  { label: "Send backward", icon: ChevronDown, choose: () => order("backward") },
  { label: "Send to the back", icon: SendToBack, choose: () => order("back") },
];

export type Mode = "select" | "camera" | "draw" | "workshop";

export function enter(mode: Mode): void {
  if (mode === "draw" || mode === "workshop") seek(playhead.peek());
  if (mode === "draw") suitInk();
  drawing.value = mode === "draw";
  station.value = mode === "workshop" ? (station.peek() ?? "paint") : undefined;
  tool.value = mode === "camera" ? mode : "select";
}

export function Toolbar() {
  const mode = station.value ? "workshop" : drawing.value ? "draw" : tool.value;
  const isIdle = !canArrange.value || mode !== "select";
  return (
    <div class="toolbar" role="group" aria-label="Picture tools">
      <AddMenu />
      <Narrating />
      <div role="group" aria-label="What a drag does">
        <IconButton
          icon={MousePointer2}
          label="Select things"
          pressed={mode === "select"}
          onClick={() => enter("select")}
        />
        <button
          class="quiet"
          title="Drag to steer the camera"
          aria-pressed={mode === "camera"}
          onClick={() => enter("camera")}
        >
          <Video size={16} /> Camera
        </button>
        <IconButton icon={Pencil} label="Draw" pressed={mode === "draw"} onClick={() => enter("draw")} />
        <IconButton icon={Hammer} label="Workshop" pressed={mode === "workshop"} onClick={() => enter("workshop")} />
      </div>
      <div role="group" aria-label="Arrange">
        <Menu label="Align" class="icon" items={ALIGNMENTS} disabled={isIdle}>
          <AlignStartVertical size={16} />
        </Menu>
        <Menu label="Order" class="icon" items={ORDERS} disabled={isIdle}>
          <Layers size={16} />
        </Menu>
        {isGroup.value ? (
          <IconButton
            icon={Ungroup}
            label="Ungroup"
            shortcut="Ctrl+Shift+G"
            disabled={isIdle}
            onClick={singly(ungroup)}
          />
        ) : (
          <IconButton
            icon={Group}
            label="Group"
            shortcut="Ctrl+G"
            disabled={isIdle || selected.value.length < 2}
            onClick={singly(group)}
          />
        )}
        <IconButton icon={CopyPlus} label="Duplicate" shortcut="Ctrl+D" disabled={isIdle} onClick={singly(duplicate)} />
        <IconButton
          icon={Trash2}
          label="Delete the selection"
          shortcut="Delete"
          disabled={selected.value.length === 0 || mode !== "select"}
          onClick={singly(deleteThings)}
        />
      </div>
    </div>
  );
}
