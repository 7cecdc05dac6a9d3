//! Names what a cut cannot move.

use flyby_animation::{Formula, Name, Origin};
use flyby_base::{Span, quoted};
use flyby_film::{Shot, Thing};
use flyby_language::Declared;
use flyby_language::library::objects::DrawCommand;
use flyby_language::library::trails::TrailCommand;

use super::{Cut, Retiming};

impl Retiming<'_> {
    /// What has a line of its own cannot move only because other shots share that line.
    pub(super) fn cannot_move(&mut self, what: &str, place: &Span, is_written: bool) {
        let cause = if is_written { "other shots share that line" } else { "a loop, a motion file or Scheme made it" };
        self.note(format!("{what} at {place} cannot move, since {cause}"));
    }

    fn note(&mut self, note: String) {
        if !self.unmoved.contains(&note) {
            self.unmoved.push(note);
        }
    }

    /// Visits every formula that decides the picture of a shot.
    fn formulas(&self, shot: &Shot, visit: &mut dyn FnMut(&Formula)) {
        shot.symbols.formulas().for_each(&mut *visit);
        let mut layers: Vec<_> = shot.layers.iter().collect();
        self.film.walk_drawn(&shot.layers, &mut |step| {
            step.call.fields.iter().for_each(|(_, formula)| visit(formula));
            layers.extend(self.film.pane_of(step).iter().flat_map(|pane| &pane.layers));
        });
        layers.into_iter().flat_map(|layer| layer.settings.values()).for_each(visit);
    }

    /// Whether a shot may read a symbol. A field or a setting is read without being named.
    pub(super) fn reads(&self, shot: &Shot, name: &Name) -> bool {
        let mut is_read = name.contains('.') || ["fov", "time", "background"].contains(&&**name);
        self.formulas(shot, &mut |formula| is_read |= formula.has_symbol(name));
        is_read
    }

    pub(super) fn name_clock(&mut self, formula: &Formula, clocks: &[&str]) {
        if let Some(clock) = clocks.iter().find(|clock| formula.has_symbol(clock)) {
            self.note(format!(
                "the formula of {clock} at {} cannot move; give it a keyed symbol instead",
                formula.span
            ));
        }
    }

    fn name_clocks(&mut self, shot: &Shot, clock: &str) {
        let mut found = Vec::new();
        self.formulas(shot, &mut |formula| found.extend(formula.has_symbol(clock).then(|| formula.clone())));
        found.iter().for_each(|formula| self.name_clock(formula, &[clock]));
    }

    /// Names what follows the frames of a shot that a cut falls in.
    pub(super) fn name_shot_clocks(&mut self, shot: &Shot, frames: f64, cut: Cut) {
        if cut.at - cut.length.min(0.0) >= frames {
            return;
        }
        self.name_clocks(shot, "frame");
        for (name, _) in shot.symbols.tracks.iter().filter(|(_, track)| !matches!(track.origin, Origin::Keys)) {
            self.note(format!("{} is driven by a procedure of the frame, which cannot move", quoted(name)));
        }
        let hold = f64::from(shot.treatment.hold);
        if hold > 1.0 && (cut.length % hold != 0.0 || cut.at % hold != 0.0) {
            self.note(format!(
                "shot {} holds each picture for {hold} frames, which now fall differently",
                quoted(&shot.name)
            ));
        }
        let film = self.film;
        let mut notes = Vec::new();
        film.walk_drawn(&shot.layers, &mut |step| {
            let plays = |name: &Name| match film.things.get(name) {
                Some(Thing::Image(image)) => film.assets.get(&image.id).is_some_and(|stored| !stored.frames.is_empty()),
                Some(Thing::Simulation(_)) => step.call.get("frame").is_none(),
                _ => false,
            };
            let has_player = DrawCommand::of(&step.call).is_none()
                && step.call.fields.iter().filter_map(|(_, formula)| formula.word()).any(plays);
            if has_player || TrailCommand::of(&step.call).is_some_and(|trail| trail.last.is_given()) {
                notes.push(format!(
                    "the {} at {} follows the frames of its shot, and cannot move",
                    step.call.command, step.call.span
                ));
            }
        });
        notes.into_iter().for_each(|note| self.note(note));
    }

    /// Names what follows the frames of the film, from a cut on.
    pub(super) fn name_film_clocks(&mut self, cut: Cut) {
        let film = self.film;
        let shots = film.shots().iter().map(|shot| (shot, shot.start + shot.frames()));
        let overlays = film.overlays.iter().map(|overlay| {
            (&overlay.shot, overlay.shot.length.map_or(film.frames(), |length| overlay.shot.start + length))
        });
        for (shot, _) in shots.chain(overlays).filter(|(_, end)| f64::from(*end) > cut.at - cut.length.min(0.0)) {
            self.name_clocks(shot, "film-frame");
        }
    }
}
