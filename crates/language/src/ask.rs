//! Reads values from a film that is still being built.

use std::ops::RangeInclusive;

use flyby_animation::{Formula, Scope, show_number};
use flyby_base::{Result, fail, limits};
use flyby_film::{DEFAULT_FOV, Viewpoint};

use super::Session;
use super::session::Counting;

impl Session {
    /// Asks something of a shot, at a frame that counts within it. Settings come from the open layer, or else from the
    /// first that can answer.
    pub fn in_shot<T>(&mut self, index: usize, frame: f64, ask: impl Fn(&mut Scope) -> Result<T>) -> Result<T> {
        loop {
            let (shot, cursor) = (&self.film.shots()[index], self.film.cursor);
            let open = if cursor.shot.unwrap_or(0) == index { cursor.layer } else { 0 };
            let mut unsampled = None;
            let mut ask = |layer: usize| {
                let mut scope = shot.scope(&shot.layers[layer], f64::from(shot.start) + frame);
                let here =
                    self.pending.iter().filter(|it| it.shot == index && it.layer.is_none_or(|only| only == layer));
                here.for_each(|it| scope.impose(&it.name, &it.value));
                let has_camera =
                    matches!(shot.layers[layer].viewpoint, Some((Viewpoint::Camera | Viewpoint::Orbit, _)));
                if has_camera && scope.definition("fov").is_none() && !scope.overrides("fov") {
                    scope.impose(&"fov".into(), &DEFAULT_FOV.into());
                }
                ask(&mut scope).inspect_err(|_| unsampled = unsampled.take().or(scope.unsampled))
            };
            let result = ask(open).or_else(|error| (0..shot.layers.len()).find_map(|it| ask(it).ok()).ok_or(error));
            let Some(name) = unsampled else { return result };
            if frame >= f64::from(limits::FRAMES) {
                fail!("there is no frame {}; a film has at most {}", show_number(frame, 12), limits::FRAMES);
            }
            self.sample(index, &name, frame.ceil() as usize + 1)?;
        }
    }

    /// Asks something at a frame of the film.
    pub fn at_frame<T>(&mut self, frame: u32, ask: impl Fn(&mut Scope) -> Result<T>) -> Result<T> {
        let index = match self.callback {
            // While a shot's length is unknown, its later frames seem to belong to the next one.
            Some(Counting::Shot(index)) if frame == self.playhead => index,
            _ => self.film.shot_at(frame),
        };
        self.in_shot(index, f64::from(frame) - f64::from(self.film.shots()[index].start), ask)
    }

    /// Runs a callback with the playhead at a frame of the film.
    pub(crate) fn looking<T>(
        &mut self,
        frame: u32,
        counting: Counting,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = (std::mem::replace(&mut self.playhead, frame), self.callback.replace(counting));
        let result = run(self);
        (self.playhead, self.callback) = outer;
        result
    }

    /// The value of a parameter that is fixed when the script is read: at the start of the open shot.
    pub fn fixed(&mut self, formula: &Formula) -> Result<f64> {
        self.in_shot(self.film.cursor.shot.unwrap_or(0), 0.0, |scope| scope.number(formula))
    }

    pub fn whole(&mut self, formula: &Formula, what: &str, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.fixed(formula)?;
        // A formula may miss a whole number by a rounding error.
        let whole = number.round();
        if (number - whole).abs() > 1e-9 || !(f64::from(*range.start())..=f64::from(*range.end())).contains(&whole) {
            let (number, least, most) = (show_number(number, 12), range.start(), range.end());
            fail!(at formula.span, "{what} cannot be {number}; use a whole number from {least} to {most}");
        }
        Ok(whole as u32)
    }
}
