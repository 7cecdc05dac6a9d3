//! Stretches in which a motion or a sound stands still, and places where part of it is left out.

/// A stretch of frames, counted from the start of a motion with the earlier pauses included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pause {
    pub at: f64,
    /// If this is negative, so many frames of the motion are left out instead.
    pub length: f64,
}

/// They are in order, and do not overlap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pauses(pub Vec<Pause>);

impl Pauses {
    pub const NONE: &Self = &Self(Vec::new());

    /// How many frames of the motion have run when so many have elapsed.
    pub fn clock(&self, elapsed: f64) -> f64 {
        let lost = |pause: &Pause| if elapsed < pause.at { 0.0 } else { pause.length.min(elapsed - pause.at) };
        elapsed - self.0.iter().map(lost).sum::<f64>()
    }

    /// How many frames have elapsed when so many of the motion have run. A pause at that very point is still to come.
    pub fn elapsed(&self, run: f64) -> f64 {
        let delayed =
            |time: f64, pause: &Pause| if time > pause.at { (time + pause.length).max(pause.at) } else { time };
        self.0.iter().fold(run, delayed)
    }

    /// The stretches of elapsed frames in which a motion runs, up to its end.
    pub fn running(&self, end: f64) -> Vec<[f64; 2]> {
        let starts = [0.0].into_iter().chain(self.0.iter().map(|pause| pause.at + pause.length.max(0.0)));
        let ends = self.0.iter().map(|pause| pause.at.min(end)).chain([end]);
        starts.zip(ends).filter(|(start, end)| start < end).map(Into::into).collect()
    }

    /// The same motion, standing still for some more frames from `at` on.
    #[must_use]
    pub fn with_gap(&self, at: f64, length: f64) -> Self {
        let mut pauses = self.0.clone();
        let holds = |pause: &Pause| pause.length > 0.0 && (pause.at..=pause.at + pause.length).contains(&at);
        let index = pauses.iter().position(holds).unwrap_or_else(|| {
            let index = pauses.partition_point(|pause| pause.at < at);
            pauses.insert(index, Pause { at, length: 0.0 });
            index
        });
        pauses[index].length += length;
        pauses[index + 1..].iter_mut().for_each(|later| later.at += length);
        Self(pauses)
    }

    /// The same motion, without some elapsed frames.
    #[must_use]
    pub fn without(&self, at: f64, length: f64) -> Self {
        let end = at + length;
        let moved = |time: f64| time - (time - at).clamp(0.0, length);
        let mut left_out = length;
        let mut pauses = Vec::new();
        for pause in &self.0 {
            if pause.length > 0.0 {
                let kept = moved(pause.at + pause.length) - moved(pause.at);
                left_out -= pause.length - kept;
                pauses.extend((kept > 1e-9).then_some(Pause { at: moved(pause.at), length: kept }));
            } else if (at..=end).contains(&pause.at) {
                left_out -= pause.length;
            } else {
                pauses.push(Pause { at: moved(pause.at), ..*pause });
            }
        }
        if left_out > 1e-9 {
            pauses.insert(pauses.partition_point(|pause| pause.at < at), Pause { at, length: -left_out });
        }
        Self(pauses)
    }
}
