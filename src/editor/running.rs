//! Runs the text again after it has changed, and checks the film that it makes.

use std::rc::Rc;

use flyby_base::{Error, Result};
use flyby_film::Check;
use flyby_language::{Build, Control};

use super::Editor;

/// A film that is being shown before its check has finished.
pub(super) struct Unchecked {
    check: Check,
    /// The film that comes back if the check finds a mistake, with its warnings.
    last_good: (Rc<Build>, Rc<Vec<Error>>),
}

impl Editor {
    /// Runs the text again. After a mistake, the last good film stays.
    pub(super) fn rebuild(&mut self) -> Result<()> {
        self.revision += 1;
        self.withdraw_unchecked();
        let (build, mut check) = self.document.run()?;
        let found = check.advance(build.film(), u64::MAX).map_err(|error| build.with_hint(error))?;
        self.adopt(Rc::new(build));
        self.gather_warnings(found.unwrap_or_default());
        Ok(())
    }

    /// Runs the text again, and notes its mistake if it has one.
    pub fn refresh(&mut self) {
        self.document.result.error = self.rebuild().err();
    }

    /// Like `refresh`, for text that is being typed. If the frame under the playhead can be shown, the check of the
    /// other shots is left to `go_on_checking`, since it takes longer than all the rest.
    pub fn refresh_quickly(&mut self) {
        // A mistake must not seem to go away with each key that is typed.
        if self.document.result.error.is_some() {
            return self.refresh();
        }
        self.revision += 1;
        let (build, check) = match self.document.run() {
            Ok(run) => run,
            Err(error) => {
                self.finish_check();
                self.document.result.error = Some(error);
                return;
            }
        };
        let result = &self.document.result;
        let checked = (result.build.clone(), result.warnings.clone());
        let last_good = self.unchecked.take().map_or(checked, |earlier| earlier.last_good);
        self.adopt(Rc::new(build));
        self.unchecked = Some(Unchecked { check, last_good });
        if self.film().evaluate(self.playhead, &[]).is_err() {
            self.finish_check();
        }
    }

    pub fn is_checking(&self) -> bool {
        self.unchecked.is_some()
    }

    /// Goes on with the check that `refresh_quickly` has left, for about so many steps of work.
    pub fn go_on_checking(&mut self, steps: u64) {
        let Some(unchecked) = &mut self.unchecked else { return };
        match unchecked.check.advance(self.document.film(), steps) {
            Ok(None) => {}
            Ok(Some(found)) => {
                self.unchecked = None;
                self.gather_warnings(found);
            }
            Err(error) => {
                self.document.result.error = Some(self.document.build().with_hint(error));
                self.withdraw_unchecked();
                self.revision += 1;
            }
        }
    }

    pub fn finish_check(&mut self) {
        self.go_on_checking(u64::MAX);
    }

    /// Brings back the last film that passed its check.
    fn withdraw_unchecked(&mut self) {
        if let Some(Unchecked { last_good: (build, warnings), .. }) = self.unchecked.take() {
            self.adopt(build);
            self.document.result.warnings = warnings;
        }
    }

    /// Makes a build the film, and carries the playhead and the pending values over to it.
    fn adopt(&mut self, build: Rc<Build>) {
        let tried = self.take_pending();
        self.document.result.build = build;
        self.random = None;
        self.set_playhead(self.playhead);
        self.carry_over(tried);
    }

    /// Puts together the script's own warnings, those that the check has `found`, and those about its controls.
    fn gather_warnings(&mut self, found: Vec<Error>) {
        let build = self.document.build().clone();
        let of_controls = build.controls().iter().flat_map(|outer| self.control_warnings(outer));
        let warnings = build.warnings.iter().cloned().chain(found).chain(of_controls).collect();
        self.document.result.warnings = Rc::new(warnings);
    }

    /// A warning for each control in a family whose symbol or shot the film does not have.
    fn control_warnings(&mut self, outer: &Control) -> Vec<Error> {
        let shots =
            self.film().shots().iter().enumerate().filter(|(index, _)| outer.shot.is_none_or(|own| own == *index));
        let starts: Vec<u32> = shots.map(|(_, shot)| shot.start).take(100).collect();
        let mut warnings = Vec::new();
        for control in outer.family() {
            let mut symbols = control.symbol.iter().chain(control.gives.iter().map(|(name, _)| name));
            let unknown = symbols
                .find(|name| !starts.iter().any(|&frame| self.visiting(frame, |editor| editor.knob(name).is_some())));
            let error = unknown.and_then(|name| self.visiting(starts[0], |editor| editor.needed_knob(name)).err());
            let error = error.or_else(|| self.film().shot_index(control.goes_to.as_ref()?).err());
            warnings.extend(error.map(|error| Error::new(error.message()).at(&control.span)));
        }
        warnings
    }
}
