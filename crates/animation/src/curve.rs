//! A table of y against x, with straight lines between its points.

use glam::DVec2;

/// A curve has at least one point, and its x rises from each point to the next.
#[derive(Clone)]
pub struct Curve(pub Vec<DVec2>);

impl Curve {
    pub fn span(&self) -> [f64; 2] {
        [self.0[0].x, self.0[self.0.len() - 1].x]
    }

    /// Past its ends, it holds their values.
    pub fn at(&self, x: f64) -> f64 {
        let next = self.0.partition_point(|point| point.x <= x);
        let a = self.0[next.saturating_sub(1)];
        let b = self.0[next.min(self.0.len() - 1)];
        if b.x > a.x { a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x) } else { a.y }
    }

    /// The mean over a stretch about each of `middles`, cut at the curve's ends.
    fn means(&self, middles: impl Iterator<Item = f64>, width: f64) -> Self {
        let mut areas = vec![0.0];
        let [first, last] = self.span();
        self.0.array_windows().for_each(|[a, b]| areas.push(areas[areas.len() - 1] + (b.x - a.x) * (a.y + b.y) / 2.0));
        let area = |x: f64| {
            let before = self.0.partition_point(|point| point.x <= x).saturating_sub(1);
            areas[before] + (x - self.0[before].x) * (self.0[before].y + self.at(x)) / 2.0
        };
        let mean = |x: f64| {
            let from = (x - width / 2.0).max(first);
            let to = (x + width / 2.0).min(last);
            DVec2::new(
                x,
                if to - from > 1e-9 * (last - first) { (area(to) - area(from)) / (to - from) } else { self.at(x) },
            )
        };
        Self(middles.map(mean).collect())
    }

    /// A running mean of this width.
    pub fn smoothed(&self, width: f64) -> Self {
        self.means(self.0.iter().map(|point| point.x), width)
    }

    /// Samples the curve at even steps. With fewer points than before, each is the mean of its step.
    pub fn resampled(&self, count: usize) -> Self {
        let [first, last] = self.span();
        let step = (last - first) / (count - 1) as f64;
        self.means((0..count).map(|index| first + step * index as f64), if count < self.0.len() { step } else { 0.0 })
    }

    pub fn between(&self, from: f64, to: f64) -> Self {
        let end = |x| [DVec2::new(x, self.at(x))];
        let inside = self.0.iter().copied().filter(|point| from < point.x && point.x < to);
        Self(end(from).into_iter().chain(inside).chain(end(to)).collect())
    }
}
