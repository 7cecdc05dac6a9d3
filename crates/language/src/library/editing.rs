//! Commands that edit the script instead of standing in it. Each of the studio's gestures is one of these.
//!
//! They act on text, so `project/editing` carries them out.

use flyby_animation::Law;

use super::sequences::{CEL, timed};
use crate::declare::{Action, BEZIER, Command, Parameter, SWITCH, Type, number, parameter};

const NAME: Parameter = parameter("name", Type::Symbol);
const SHOT: Parameter = parameter("shot", Type::Shot);

const SCRIPT: Parameter = parameter("script", Type::File);
const POSE: [Parameter; 2] = [parameter("name", Type::Thing), number("frame")];

pub fn commands() -> Vec<Command> {
    let edit = |name| Command::new(name, Action::Edit);
    vec![
        edit("undo").help("Takes back the last edit, wherever it was made, or the values that have been tried since, and says what it took back.").example("disc 100\nundo"),
        edit("redo").help("Makes again the edit that undo took back.").example("disc 100\nundo\nredo"),
        edit("adjust")
            .takes(&[NAME, parameter("value", Type::Any)])
            .option("in", &[SHOT])
            .help("Tries a value for a symbol in the shot under the playhead, or another. It is pending: in the picture, but not in the script. It stays through other edits.")
            .example("set r 50\ndisc r\nadjust r 200"),
        edit("commit")
            .takes_many(&[NAME])
            .help("Writes what is pending into the script, for these symbols or for all: over the value that it replaces, or as a key if the symbol has keys.")
            .example("set r 50\ndisc r\nadjust r 200\ncommit"),
        edit("revert").takes_many(&[NAME]).help("Drops what is pending, for these symbols or for all.").example("set r 50\ndisc r\nadjust r 200\nrevert"),
        edit("record")
            .takes_many(&[NAME])
            .help("Stores the present values of these symbols as keys at the playhead. Alone, it records every knob that the script sets.")
            .example("shot one 48\nset r 50\ndisc r\nrecord\nframe 47\nadjust r 200\nrecord r"),
        edit("put-key")
            .takes(&[NAME, number("frame"), parameter("value", Type::Any)])
            .may_take(&[parameter("law", Type::Choice(Law::NAMES))])
            .option("bezier", &BEZIER)
            .option("in", &[SHOT])
            .help("Makes or replaces a key, as key does, in any shot or overlay.")
            .example("set r 50\ndisc r\nshots near 24 far 24\nput-key r 12 200 ease in far"),
        edit("move-keys")
            .takes_many(&[NAME, number("frame")])
            .needs("by", &[number("by")])
            .option("in", &[SHOT])
            .help("Moves keys by so many frames. Each is named by its symbol and its frame, in the shot under the playhead or another. The overlays are called overlay-1, overlay-2 and so on.")
            .example("key r 0 50\nkey r 24 200\ndisc r\nmove-keys r 24 by 12"),
        edit("copy-keys")
            .takes_many(&[NAME, number("frame")])
            .needs("by", &[number("by")])
            .option("in", &[SHOT])
            .option("to", &[parameter("to", Type::Shot)])
            .help("Copies keys to so many frames later, in their own shot or another.")
            .example("key r 0 50\nkey r 24 200\ndisc r\ncopy-keys r 0 by 48"),
        edit("delete-keys")
            .takes_many(&[NAME, number("frame")])
            .option("in", &[SHOT])
            .help("Deletes keys. A symbol that loses its last key is set to that key's value.")
            .example("key r 0 50\nkey r 24 200\ndisc r\ndelete-keys r 24"),
        edit("change-key")
            .takes(&[NAME, number("frame")])
            .option("value", &[parameter("value", Type::Any)])
            .option("law", &[parameter("law", Type::Choice(Law::NAMES))])
            .option("bezier", &BEZIER)
            .option("in", &[SHOT])
            .help("Changes a key's value, or the way to it, and leaves the rest of its line alone.")
            .example("key r 0 50\nkey r 24 200\ndisc r\nchange-key r 24 law ease"),
        edit("trim-shot")
            .takes(&[SHOT, number("frames")])
            .help("Gives a shot another length. Keys past its end stay in the script. Overlays and the range of playback keep their place over the shots, here and in every other edit.")
            .example("shot one 48\ntrim-shot one 36"),
        edit("move-shot")
            .takes(&[SHOT, number("place")])
            .help("Moves a shot, with its lines and comments, to a place in the film, counted from 1. What other shots need of its definitions stays before them.")
            .example("shot one 48\nshot two 24\nmove-shot two 1"),
        edit("delete-shot").takes(&[SHOT]).help("Deletes a shot, with its lines and the overlays that lie wholly over it. Settings of the film stay, and so do definitions that are used elsewhere.").example("shot one 48\nshot two 24\ndelete-shot one"),
        edit("move-overlay")
            .takes(&[number("number")])
            .option("from", &[number("from")])
            .option("to", &[number("to")])
            .help("Moves an overlay or underlay, counted from 1, to start on a frame of the film. It keeps its length, unless its last frame is given.")
            .example("shot long 96\noverlay from 0 to 23\n  text \"Title\"\nend\nmove-overlay 1 from 12"),
        super::views::switching(edit("reframe"))
.help("Rewrites the view in another mode with the same picture at the playhead, as same-view gives it.")
.example("show jupiter from io on 1979-03-05\nreframe distance from jupiter"),
edit("new-pose")
.takes(&[parameter("name", Type::Thing), number("frame")])
.option("as", &[parameter("as", Type::NewName)])
.option("empty", &[])
.help(
"Gives a sequence a pose of a new cel, which is a copy of what it shows at that frame, or empty. A copy of an \
                 inbetween is a breakdown, and changes no frame until it is redrawn. A new \
                 sequence is drawn in the shot under the playhead.",
)
.example("new-pose ball 0 as round\ninto round\n  circle 0 0 100\nend\nnew-pose ball 12"),
timed(edit("put-pose").takes(&POSE).takes_many(&[CEL]))
.help("Inserts a pose into a sequence, or changes the cels, the law or the path of the one at that frame.")
.example("new-pose ball 0 as round\nput-pose ball 12 round law ease"),
edit("move-pose")
.takes(&POSE)
.needs("to", &[number("to")])
.option("ripple", &[])
.help("Moves a pose to another frame, and one that is there to its place. With ripple, all later poses move as far.")
.example("new-pose ball 0\nnew-pose ball 12\nmove-pose ball 12 to 18"),
edit("delete-pose").takes(&POSE).help("Deletes a pose. Its cels stay in the library.").example("new-pose ball 0\nnew-pose ball 12\ndelete-pose ball 12"),
edit("match-pose")
.takes(&POSE)
.option("pair", &[number("from"), number("to")])
.option("flip", &[number("flip")])
.option("part", &[number("part").or(1.0)])
.help("Adds a pair or a flip to the way to a pose, or takes it away if it is there.")
.example("new-pose bar 0 as one\ninto one\n  stroke 0 0 100 0\nend\nnew-pose bar 12\nmatch-pose bar 12 flip 1"),
edit("hold-fit")
.takes(&[parameter("name", Type::Thing)])
.help("Writes the present extent of a cel or a sequence into the lines that draw it with fit, so that it stays where it is when strokes are added.")
.example("cel dot\n  circle 0 0 10\nend\ndraw dot fit\nhold-fit dot"),
edit("move-point")
.takes(&[number("line"), number("point")])
.list("by", number("by"))
.option("alone", &[])
.option("in", &[SCRIPT])
.help("Moves a point of the patch, polygon, line, extrude or revolve on a line of a script. Points count from 1. Patches that meet there follow and stay smooth, unless it moves alone.")
.example("camera 0 0 5\nextrude 1  0 0  1 0  0 1\nmove-point 2 3 by 0 0.5"),
edit("add-point")
.takes(&[number("line"), number("point")])
.list("at", number("at"))
.option("in", &[SCRIPT])
.help("Adds a point to the outline on a line of a script, after the one with this number.")
.example("camera 0 0 5\nextrude 1  0 0  1 0  0 1\nadd-point 2 2 at 1 1"),
edit("delete-point")
.takes(&[number("line"), number("point")])
.option("in", &[SCRIPT])
.help("Deletes a point of the outline on a line of a script.")
.example("camera 0 0 5\nextrude 1  0 0  1 0  1 1  0 1\ndelete-point 2 3"),
edit("nudge")
.takes(&[number("line")])
.list("by", number("by"))
.option("in", &[SCRIPT])
.help("Adds to the numbers of the translate or rotate on a line of a script, or multiplies those of a scale. A symbol stays, inside a formula.")
.example("translate 100 0 0\ndisc 50\nnudge 1 by 0 50 0"),
edit("name-all")
    .takes(&[parameter("command", Type::Topic)])
    .help("Gives a name to each line of this command in the shot under the playhead that has none, so that its fields become symbols.")
    .example("light sun 1 1 1\nname-all light\nadjust light-1.x -1"),
edit("write-file")
    .takes(&[parameter("file", Type::File)])
    .takes_many(&[parameter("line", Type::Text)])
    .help("Writes these lines as a file of the project: a .fly, .scm, .csv or .txt.")
    .example("write-file \"notes.txt\" \"Warmer key light\" \"Slower turn\""),
edit("tool")
    .takes(&[parameter("file", Type::File)])
    .help("Runs a script of the project, or the built-in tool lighting, beside the film. Its controls and definitions outlast edits, and its commands are console entries.")
    .example("tool lighting"),
edit("close-tools").help("Removes the tools' controls and definitions.").example("tool lighting\nclose-tools"),
edit("press")
    .takes(&[parameter("label", Type::NewName)])
    .may_take(&[parameter("value", Type::Any)])
    .help("Works the control with this label, or the connections of this input, as a hand would.")
    .example("set r 100\ndisc r\nslider r 10 500\npress r 300"),
edit("playback").takes(&[parameter("state", SWITCH)]).help("Starts or stops playback in the studio.").example("playback on"),
edit("present")
    .may_take(&[parameter("state", SWITCH)])
    .help("Shows the film with its own controls and nothing else, or ends that.")
    .example("present"),
edit("line-test")
            .takes(&[parameter("state", SWITCH)])
            .help("Shows the film as line drawings, which play at full rate. Downloads stay in full colour.")
            .example("show saturn\nline-test on"),
    ]
}
