//! What a shot is by itself, so that an edit can make sure that it has left the other shots alone.

use flyby_animation::Scope;
use flyby_base::fingerprint;

use super::Film;
use super::evaluate::Evaluation;

impl Film {
    /// A hash of a shot's sounds and of its first, middle and last pictures. It leaves out all that crosses a cut.
    pub fn likeness(&self, index: usize) -> u128 {
        let shot = &self.shots()[index];
        let last = f64::from(shot.frames() - 1);
        let pictures = [0.0, (last / 2.0).floor(), last].map(|frame| {
            let mut result = Evaluation::new(self);
            let scope = |layer: usize| Scope::new(&shot.symbols, &shot.layers[layer].settings, frame, frame);
            let passes = self.draw_shot(&shot.layers, scope, "", &mut result).ok();
            passes.map(|(_, passes)| (passes, result.passes.targets))
        });
        let cues = self.sounds.iter().filter(|cue| cue.shot == Some(index));
        let sounds: Vec<_> = cues.map(|cue| (&cue.recording.path, cue.frame, cue.length, cue.skip_seconds)).collect();
        fingerprint(&(self.width, self.height, self.fps, last, pictures, sounds))
    }
}
