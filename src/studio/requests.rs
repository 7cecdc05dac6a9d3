//! Every request that the page can make. The types in `pkg/flyby.d.ts` are generated from this list.

use flyby_base::Result;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Studio;
use super::cast::Cast;
use super::console::{Completions, Insertion, Observed, Outcome};
use super::controls::Board;
use super::delivery::{Plan, PlannedFrame, Version};
use super::files::{Change, Opening, Running};
use super::forms::{Form, Inspected};
use super::handling::{Dragged, Dragging, NamedAtom, ThingBox};
use super::help::Topic;
use super::knobs::KnobOutline;
use super::outline::Tried;
use super::problem::Problem;
use super::sheet::{CelPreview, Sheet};
use super::workshop::Workbench;

/// Declares each request with its fields and its response. The method of `Studio` that is named answers it.
macro_rules! requests {
    ($($variant:ident = $method:ident($($field:ident: $type:ty),*) -> $response:ty;)*) => {
        #[derive(Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        pub enum Request {
            $($variant { $($field: $type),* },)*
        }

        #[derive(Serialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        #[allow(clippy::large_enum_variant, reason = "there is one at a time, and it is sent at once")]
        pub enum Response {
            $($variant($response),)*
        }

        impl Studio {
            pub(super) fn respond(&mut self, request: Request) -> Result<Response> {
                match request {
                    $(Request::$variant { $($field),* } => self.$method($($field),*).map(Response::$variant),)*
                }
            }
        }
    };
}

requests! {
    Start = start(opening: Opening) -> ();
    Write = write(changes: Vec<Change>, merge: bool, run: Running) -> ();
    Settle = settle(changes: Vec<Change>) -> ();
    Check = check(to_end: bool) -> ();
    CheckSize = check_size(path: String, size: f64) -> ();
    File = file(path: String) -> ByteBuf;
    Pack = pack() -> ByteBuf;
    Unpack = unpack(bytes: ByteBuf) -> Vec<(String, ByteBuf)>;

    Command = command(entry: String, playhead: u32) -> Outcome;
    Amend = amend(entry: String, playhead: u32) -> Outcome;
    ToolCommand = tool_command(entry: String, playhead: u32) -> Outcome;
    Preview = preview(entry: String, playhead: u32) -> ();
    WarningsAfter = warnings_after(entry: String, playhead: u32) -> Vec<Problem>;
    SetTried = set_tried(tried: Vec<Tried>) -> ();
    Steer = steer(orbit: (f64, f64), pan: (f64, f64), zoom: f64, playhead: u32) -> ();
    Complete = complete(line: String, playhead: u32) -> Completions;
    Insertion = insertion(layer: Option<usize>, playhead: u32) -> Insertion;
    Observe = observe(frame: u32) -> Observed;
    SchemeInstructions = scheme_instructions() -> f64;
    Help = help() -> Vec<Topic>;

    Cast = cast(playhead: u32) -> Cast;
    ThingOn = thing_on(file: String, line: usize) -> Option<(String, u32)>;
    Boxes = boxes(selected: Vec<String>, playhead: u32) -> Vec<ThingBox>;
    Pick = pick(point: (f64, f64), slack: f64, playhead: u32) -> Vec<String>;
    Atom = atom(point: (f64, f64), playhead: u32) -> Option<NamedAtom>;
    Drag = drag(dragging: Dragging, playhead: u32) -> Dragged;
    Forms = forms(inspected: Inspected, playhead: u32) -> Vec<Form>;
    Bodies = bodies() -> Vec<(String, String)>;

    Knobs = knobs(playhead: u32) -> Vec<KnobOutline>;
    Board = board(playhead: u32) -> Board;
    Operate = operate(index: usize, label: String, number: Option<f64>, color: Option<String>, playhead: u32) -> Outcome;
    Sheet = sheet(chosen: Option<String>, part: usize, matching: bool, playhead: u32) -> Sheet;
    Cels = cels(word: String) -> Vec<CelPreview>;
    Workbench = workbench(playhead: u32) -> Workbench;
    Sketch = sketch(lines: String, width: u32, height: u32, playhead: u32) -> String;

    Passes = passes(frame: u32) -> String;
    Trouble = trouble(frame: u32) -> Option<Problem>;
    Asset = asset(id: String) -> Option<ByteBuf>;
    Plan = plan(size: String, widest: u32, first: u32, last: u32, version: Version) -> Plan;
    PlannedFrame = planned_frame(frame: u32, width: u32, height: u32, numbered: bool, version: Version) -> PlannedFrame;
}
