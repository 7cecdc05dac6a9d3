//! Keeps a planet in the picture when its view is given another body to look at, or another to look from.

use flyby_animation::{Formula, Name, show_number};
use flyby_base::{Result, Span};
use flyby_film::Mode;
use flyby_language::Home;
use flyby_space::view::Gaze;

use super::{Item, Line};
use crate::Reply;
use crate::document::Splice;
use crate::editor::Editor;

/// What a view looks at, with the field of view that it has and the one that would just frame that.
struct Framing {
    body: Name,
    fov: f64,
    fitting: f64,
}

impl Editor {
    fn framing(&self, line: &Line) -> Option<Framing> {
        (matches!(line.command.name, "view" | "show") && line.owner == self.current_shot().0).then_some(())?;
        let viewing = self.film().camera(line.owner, line.layer, self.playhead, &[]).ok()?.viewing?;
        let Gaze::At(body, _) = &viewing.view.gaze else { return None };
        let mode = Mode::showing(Some(&viewing.view.from).filter(|from| *from != body), body);
        let fitting = self.film().viewing(&mode, &Formula::constant(viewing.sight.station.time, line.span())).ok()?.fov;
        Some(Framing { body: body.name.as_str().into(), fov: viewing.fov, fitting })
    }

    /// The edits that take away a distance from the old body, and with `loses_side`, the side that it was seen from.
    fn loosening(&self, line: &Line, loses_side: bool) -> Result<Vec<Splice>> {
        if line.command.name != "view" || line.written("from").is_some() {
            return Ok(Vec::new());
        }
        let is_lost = |field: &str| field == "distance" || (loses_side && field.starts_with("side-"));
        let sets_lost = |other: &Line| {
            let first = other.statement.atoms.first().map(|atom| atom.spelling()).unwrap_or_default();
            other.command.home == Home::Shot && first.strip_prefix("view.").is_some_and(is_lost)
        };
        let lines = self.lines_beside(line).into_iter().filter(sets_lost);
        let mut splices: Vec<Splice> = lines.map(|other| Splice::remove(other.span())).collect();
        for field in ["distance", "side-azimuth"].into_iter().filter(|field| is_lost(field)) {
            splices.extend(line.without(field)?);
        }
        Ok(splices)
    }

    /// Gives a line other bodies by `change`. What it then looks at is selected, and is as large as the old one was.
    pub(crate) fn change_bodies(
        &mut self,
        line: &Line,
        changes_from: bool,
        change: &dyn Fn(&Self, &Line) -> Result<Vec<Splice>>,
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let address = self.address(line.span());
        let again = |this: &Self| this.any_line_at(&this.line_called(&address).unwrap_or(line.span().clone()));
        let zoom = self.framing(line).map_or(1.0, |old| old.fov / old.fitting);
        self.apply(&self.loosening(line, changes_from)?, typed, reply)?;
        self.apply(&change(self, &again(self)?)?, typed, reply)?;

        let line = again(self)?;
        let Some(Framing { body, fitting, .. }) = self.framing(&line) else { return Ok(()) };
        let is_plain = ["offset-x", "distance", "latitude", "through"].iter().all(|own| line.written(own).is_none());
        let zooms = |other: &Line| {
            other.command.name == "fov"
                && other.layer == line.layer
                && other.call.fields.iter().any(|(_, degrees)| !degrees.is_constant())
        };
        if self.track(line.owner, "fov").is_some() || self.lines_of(line.owner).iter().any(zooms) {
            let fitting = show_number(fitting, 3);
            reply
                .notes
                .push(format!("the zoom is animated, so it stays; a field of view of {fitting} would frame {body}"));
        } else if line.command.name == "view" && is_plain {
            let fov = show_number((fitting * zoom.clamp(0.5, 4.0)).min(fitting.max(90.0)), 3);
            self.choose_layer(line.layer);
            self.add_line(Home::Layer, Some("fov"), &format!("fov {fov}"), typed, reply)?;
        }
        let sky = self.items(line.owner).into_iter().find(|item| item.layer == line.layer && item.is_sky());
        self.select(&Vec::from_iter(sky.map(|sky| Item { body: Some(body), ..sky })), reply);
        Ok(())
    }
}
