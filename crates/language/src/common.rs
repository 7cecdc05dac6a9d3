//! The options that every thing has. The stage reads them, so no command's handler needs to.

use flyby_film::{Edge, HIDDEN, LOCKED, MADE_OF};
use flyby_passes::solids::Finish;

use crate::declare::{Clause, Count, Parameter, Type};

pub(crate) const HELP: &str = "Whatever is drawn is a thing, and takes these options:
as NAME  names it, for keys of NAME.FIELD, for appear and the like, and for other things to refer to.
at X Y [Z]  moves it, if it has no place of its own.
color COLOUR, opacity N  colour it and fade it.
made-of SUBSTANCE  gives a solid or a model the finish of paint, chalk, china, metal, brushed metal (brushed), mirror, glass or frosted glass (frosted).
turn N, scale N  turn it by degrees and enlarge it, about its middle, or under a camera, about its origin.
turn-x N, turn-y N  under a camera, tip it forwards and then swing it round, by degrees.
pivot X Y  moves that point by so much.
above THING, under THING, left-of THING, beside THING, on THING  place it by another; beside is to its right.
aligned SIDE THING…  lines up its left, right, top or bottom, or its center across or its middle upwards, with another's.
apart N  is the room between it and what it is placed by; 30 until set.
in AXES  gives its place in the units of some axes or a number line.
hidden, locked  take it out of the picture, and out of the reach of clicks in the studio.
A THING is drawn above this line, or is a body in view, or the word frame for the frame within its margins.
The common fields are x, y, z, turn, turn-x, turn-y, scale, pivot-x, pivot-y, color and opacity.
";

/// The third number of `at`, which may be left out.
pub const DEPTH: &str = "move-z";

/// Each word, with its fields and their type.
const OPTIONS: [(&str, &[&str], Type); 18] = [
    ("at", &["move-x", "move-y", DEPTH], Type::Number),
    ("color", &["color"], Type::Color),
    ("opacity", &["opacity"], Type::Number),
    (MADE_OF, &[MADE_OF], Type::Choice(Finish::NAMES)),
    ("turn", &["turn"], Type::Number),
    ("turn-x", &["turn-x"], Type::Number),
    ("turn-y", &["turn-y"], Type::Number),
    ("scale", &["scale"], Type::Number),
    ("pivot", &["pivot-x", "pivot-y"], Type::Number),
    ("above", &["above"], Type::Drawn),
    ("under", &["under"], Type::Drawn),
    ("left-of", &["left-of"], Type::Drawn),
    ("beside", &["beside"], Type::Drawn),
    ("on", &["on"], Type::Drawn),
    ("apart", &["apart"], Type::Number),
    ("in", &["in"], Type::Drawn),
    (HIDDEN, &[], Type::Any),
    (LOCKED, &[], Type::Any),
];

pub(crate) fn add_clauses(clauses: &mut Vec<Clause>) {
    let parameter = |field: &'static str, kind| Parameter { field, kind, default: None };
    for (word, fields, kind) in OPTIONS {
        if clauses.iter().all(|own| own.word != Some(word)) {
            let parameters: Vec<Parameter> = fields.iter().map(|field| parameter(field, kind)).collect();
            clauses.push(Clause { is_common: true, ..Clause::new(Some(word), &parameters, Count::Optional) });
        }
    }
    let alignment = [parameter("aligned-side", Type::Choice(Edge::NAMES)), parameter("aligned-with", Type::Drawn)];
    clauses.push(Clause { is_common: true, ..Clause::new(Some("aligned"), &alignment, Count::Many) });
}
