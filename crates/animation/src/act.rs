//! What happens to a thing at a time: it enters, leaves, is stressed, or becomes another.

use flyby_base::Span;

use super::{Formula, Law, Name, Pauses};

/// How a thing enters. An exit is the same, backwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    Fade,
    Draw,
    Grow,
    Slide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emphasis {
    Pulse,
    Ring,
    Underline,
    /// All else is dimmed.
    Dim,
}

/// What a thing comes apart into, for a staggered act.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parting {
    /// The members of a group or an object, the bars or points of a chart, or the signs of a formula.
    Part,
    Line,
    Word,
    Letter,
}

#[derive(Clone, Copy, Debug)]
pub struct Stagger {
    pub parting: Parting,
    /// The frames that each piece takes. The pieces start evenly, so that the last one ends with the act.
    pub each: f64,
}

#[derive(Clone, Debug)]
pub enum ActKind {
    /// `way` is the direction from the thing's place to where it slides from or to, in degrees.
    Life {
        enters: bool,
        manner: Manner,
        way: f64,
    },
    Highlight {
        emphasis: Emphasis,
        color: Option<Formula>,
    },
    Morph {
        into: Name,
    },
}

#[derive(Clone, Debug)]
pub struct Act {
    pub thing: Name,
    pub kind: ActKind,
    /// The frame of its shot at which it starts.
    pub start: f64,
    /// The frames for which it runs, without its pauses.
    pub length: f64,
    pub pauses: Pauses,
    pub law: Law,
    pub stagger: Option<Stagger>,
    /// The index of the act whose end it counts from.
    pub after: Option<usize>,
    pub line: Span,
    /// No loop or Scheme made it, so that line can be rewritten.
    pub is_written: bool,
}

impl Act {
    pub fn end(&self) -> f64 {
        self.start + self.pauses.elapsed(self.length)
    }

    /// How many of its frames have run at a frame of the shot. That is negative before its start.
    pub fn run(&self, frame: f64) -> f64 {
        self.pauses.clock(frame - self.start)
    }

    pub fn is_under_way(&self, frame: f64) -> bool {
        (0.0..self.length).contains(&self.run(frame))
    }

    /// The share of its time that has gone.
    pub fn share(&self, frame: f64) -> f64 {
        share(self.run(frame), self.length)
    }

    /// The same for one of some pieces.
    pub fn share_of_piece(&self, frame: f64, index: usize, count: usize) -> f64 {
        let Some(Stagger { each, .. }) = self.stagger.filter(|_| count > 1) else { return self.share(frame) };
        share(self.run(frame) - (self.length - each) * index as f64 / (count - 1) as f64, each)
    }

    /// How far it has gone after a share of its time. A law that overshoots takes this past 1.
    pub fn progress(&self, share: f64) -> f64 {
        if share >= 1.0 { 1.0 } else { self.law.progress(share) }
    }

    /// Whether it is about this thing, on either side of a morph.
    pub fn involves(&self, name: &str) -> bool {
        *self.thing == *name || matches!(&self.kind, ActKind::Morph { into } if **into == *name)
    }
}

fn share(run: f64, length: f64) -> f64 {
    if run + 1e-9 >= length { 1.0 } else { (run / length.max(1e-9)).max(0.0) }
}
