//! Samples the procedures of `drive` into tracks, so that no Scheme is left to run in playback.
//!
//! Each frame is sampled once, in order, and not before something needs it. A procedure may therefore read other
//! driven symbols, and its own earlier frames.

use flyby_animation::{Expression, Key, Law, Name, Origin};
use flyby_base::{Result, Span, fail, quoted};
use flyby_scheme::Value;

use crate::Interpreter;
use crate::interpreter::{Block, Counting};

impl Interpreter {
    /// Samples every driven symbol over its whole shot.
    pub(crate) fn sample_all(&mut self) -> Result<()> {
        for index in 0..self.film.shots().len() {
            let shot = &self.film.shots()[index];
            let names: Vec<Name> = shot.symbols.tracks.keys().cloned().collect();
            let frames = shot.frames();
            names.iter().try_for_each(|name| self.sample(index, name, frames as usize))?;
            for track in self.film.shots_mut()[index].symbols.tracks.values_mut() {
                if let Origin::Driver { .. } = track.origin {
                    track.origin = Origin::Sampled;
                    track.truncate(frames as usize);
                }
            }
        }
        Ok(())
    }

    /// Samples a symbol, if it is driven, until it has so many frames.
    pub(crate) fn sample(&mut self, shot: usize, name: &Name, frames: usize) -> Result<()> {
        let track = &self.film.shots()[shot].symbols.tracks[name];
        let Origin::Driver { procedure, span } = track.origin.clone() else { return Ok(()) };
        if self
            .blocks
            .any(|block| matches!(block, Block::Drive { shot: own, symbol } if *own == shot && symbol == name))
        {
            fail!("{} is driven by its own value; read only its earlier frames, and none on frame 0", quoted(name));
        }
        let start = self.film.shots()[shot].start;
        let first = track.keys().len();
        self.inside(Block::Drive { shot, symbol: name.clone() }, |this| {
            for frame in first..frames {
                let value = this.looking(start + frame as u32, Counting::Shot(shot), |this| {
                    this.sample_one(procedure, frame, &span)
                });
                let value = value.map_err(|error| error.via(format!("at frame {frame} of"), &span))?;
                let tracks = &mut this.film.shots_mut()[shot].symbols.tracks;
                tracks.entry(name.clone()).or_default().insert(Key::new(frame as u32, value, Law::Linear));
            }
            Ok(())
        })
    }

    fn sample_one(&mut self, kept: usize, frame: usize, span: &Span) -> Result<flyby_animation::Formula> {
        self.spend(1)?;
        let procedure = self.machine().kept(kept);
        let value = self.call_back(procedure, &[frame.into()])?;
        if value.as_number().is_some_and(|number| !number.real().is_finite()) {
            fail!(
                "this procedure gives {} at frame {frame}; make it give a finite number",
                self.machine().brief(value)
            );
        }
        match self.value_formula(value, span) {
            Ok(formula)
                if matches!(formula.expression, Expression::Constant(_)) || matches!(value, Value::Symbol(_)) =>
            {
                Ok(formula)
            }
            _ => fail!(
                "this procedure gives {} at frame {frame}; make it give a number, a string or a boolean",
                self.machine().brief(value)
            ),
        }
    }
}
