//! How a stroke is lined and filled.

use flyby_art::{Ends, Joins};
use flyby_picture::Color;
use glam::{DAffine2, DVec4, Vec4};

/// A colour of its own, the colour that the drawing is drawn in, or between the two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    pub color: Color,
    /// The pen's share. The opacity is always its own.
    pub pen: f64,
}

impl Paint {
    pub const NONE: Self = Self::own(Color([0.0; 4]));
    pub const PEN: Self = Self { color: Color::WHITE, pen: 1.0 };

    pub const fn own(color: Color) -> Self {
        Self { color, pen: 0.0 }
    }

    pub fn shows(self) -> bool {
        self.color.0[3] > 0.0
    }

    pub fn faded(mut self, opacity: f64) -> Self {
        self.color.0[3] *= opacity;
        self
    }

    pub fn resolved(self, pen: Color) -> Color {
        let own = DVec4::from(self.color.0);
        let pen = DVec4::from(pen.0);
        Color(own.lerp(pen.with_w(own.w * pen.w), self.pen).into())
    }

    /// A side that is clear, or is the pen's, has no say in the hue.
    pub(crate) fn blend(self, other: Self, share: f64) -> Self {
        let weighed = |a: f64, b: f64| if a + b > 0.0 && a * b == 0.0 { b / (a + b) } else { share };
        let [a, b] = [self, other].map(|paint| DVec4::from(paint.color.0));
        let hue = a.lerp(b, weighed(a.w * (1.0 - self.pen), b.w * (1.0 - other.pen)));
        let pen = self.pen + (other.pen - self.pen) * weighed(a.w, b.w);
        Self { color: Color(hue.with_w(a.w + (b.w - a.w) * share).into()), pen }
    }
}

/// Colours that follow each other evenly across a stroke's box, or out from its middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shade {
    levels: [[u8; 4]; Self::MOST_COLORS],
    count: usize,
    /// Degrees anticlockwise from the right.
    pub toward: f64,
    pub radial: bool,
    /// It paints the line, and not the inside.
    pub is_line: bool,
    /// For a piece of a stroke, where the gradient lies on the whole stroke.
    pub(crate) held: Option<DAffine2>,
}

impl Shade {
    /// A blend of two shades is sampled at this many places, which include all those of 2, 3, 4, 5 or 7 colours.
    pub const MOST_COLORS: usize = 13;

    /// There are 1 to `MOST_COLORS` colours.
    pub fn new(colors: &[Color], toward: f64, radial: bool, is_line: bool) -> Self {
        let levels = std::array::from_fn(|index| colors.get(index).map_or([0; 4], |color| color.levels()));
        Self { levels, count: colors.len(), toward, radial, is_line, held: None }
    }

    pub(crate) fn on_inside(self) -> Self {
        Self { is_line: false, ..self }
    }

    pub fn colors(&self) -> impl Iterator<Item = Color> {
        self.levels[..self.count].iter().copied().map(Color::from_levels)
    }

    /// Each colour at its share of the way. A clear one takes its neighbour's hue on each side, so no grey comes between.
    pub(crate) fn stops(&self) -> Vec<(f32, Vec4)> {
        let step = 1.0 / (self.count - 1).max(1) as f32;
        let pieces = (0..(self.count - 1).max(1)).map(|index| {
            let ends = [0.0, 1.0].map(|share| self.between(index, share).color.flat(1.0));
            [(index as f32 * step, ends[0]), ((index + 1) as f32 * step, ends[1])]
        });
        pieces.flatten().collect()
    }

    fn between(&self, index: usize, share: f64) -> Paint {
        let paint = |index: usize| Paint::own(Color::from_levels(self.levels[index.min(self.count - 1)]));
        paint(index).blend(paint(index + 1), share)
    }

    fn at(&self, share: f64) -> Paint {
        let place = share * (self.count - 1) as f64;
        self.between(place as usize, place.fract())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub line: Paint,
    pub width: f64,
    pub fill: Paint,
    /// The length of the arrowhead at its last point.
    pub head: f64,
    /// Its inside is cleared of what the drawing has before it.
    pub hides: bool,
    pub even_odd: bool,
    pub ends: Ends,
    pub joins: Joins,
    /// The lengths of a dash and of a gap.
    pub dashes: Option<[f64; 2]>,
    /// It gives the colours of the line or of the fill, whose own paint then gives only an opacity.
    pub shade: Option<Shade>,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            line: Paint::PEN,
            width: 4.0,
            fill: Paint::NONE,
            head: 0.0,
            hides: false,
            even_odd: false,
            ends: Ends::Round,
            joins: Joins::Round,
            dashes: None,
            shade: None,
        }
    }
}

impl Style {
    pub fn filled(fill: Paint) -> Self {
        Self { line: Paint::NONE, width: 0.0, fill, ..Self::default() }
    }

    /// The width of its line, or 0 if it has none.
    pub fn inked(&self) -> f64 {
        if self.line.shows() { self.width } else { 0.0 }
    }

    /// The ends that it has unless others are asked for. Round ones would fill much of each gap between dashes, but
    /// they make dots of dashes that have no length.
    pub fn usual_ends(&self) -> Ends {
        if self.dashes.is_some_and(|[dash, _]| dash > 0.0) { Ends::Butt } else { Ends::Round }
    }

    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        let dashes = self.dashes.map(|lengths| lengths.map(|length| length * factor));
        Self { width: self.width * factor, head: self.head * factor, dashes, ..self }
    }

    /// Gives a shade to the line or the fill. That takes the shade's last colour, for what can have only one.
    pub fn shaded(self, shade: Shade) -> Self {
        let plain = Paint::own(Color(DVec4::from(shade.at(1.0).color.0).with_w(1.0).into()));
        let style = Self { shade: Some(shade), ..self };
        if shade.is_line { Self { line: plain, ..style } } else { Self { fill: plain, ..style } }
    }

    pub(crate) fn blend(&self, other: &Self, share: f64) -> Self {
        let between = |from: f64, to: f64| from + (to - from) * share;
        // The gaps of a dashed line close as it becomes a solid one.
        let dashes = self.dashes.or(other.dashes).map(|[dash, gap]| {
            let [from, to] = [self, other].map(|style| style.dashes.unwrap_or([dash + gap, 0.0]));
            [between(from[0], to[0]), between(from[1], to[1])]
        });
        Self {
            line: self.line.blend(other.line, share),
            fill: self.fill.blend(other.fill, share),
            width: between(self.width, other.width),
            head: between(self.head, other.head),
            dashes,
            shade: self.blend_shades(other, share),
            ..*if share < 0.5 { self } else { other }
        }
    }

    fn blend_shades(&self, other: &Self, share: f64) -> Option<Shade> {
        let nearer = if share < 0.5 { self.shade.or(other.shade) } else { other.shade.or(self.shade) }?;
        // A plain colour counts as a shade of one colour.
        let [from, to] = [self, other].map(|style| {
            let plain = if nearer.is_line { style.line } else { style.fill };
            let even = Shade::new(&[Color(DVec4::from(plain.color.0).with_w(1.0).into())], nearer.toward, false, false);
            style.shade.filter(|own| own.is_line == nearer.is_line).unwrap_or(if plain.shows() { even } else { nearer })
        });
        let place = |index: usize| index as f64 / (Shade::MOST_COLORS - 1) as f64;
        let colors: [Color; Shade::MOST_COLORS] =
            std::array::from_fn(|index| from.at(place(index)).blend(to.at(place(index)), share).color);
        Some(Shade::new(&colors, from.toward + (to.toward - from.toward) * share, nearer.radial, nearer.is_line))
    }

    /// Feeds all that decides its look to a hash.
    pub(crate) fn digest(&self, hash: &mut xxhash_rust::xxh3::Xxh3) {
        let [dash, gap] = self.dashes.unwrap_or([-1.0; 2]);
        let numbers = [self.line.pen, self.fill.pen, self.width, self.head, dash, gap];
        for numbers in [&numbers[..], &self.line.color.0, &self.fill.color.0] {
            hash.update(bytemuck::cast_slice(numbers));
        }
        hash.update(&[self.hides.into(), self.even_odd.into(), self.ends as u8, self.joins as u8]);
        if let Some(shade) = &self.shade {
            hash.update(shade.levels[..shade.count].as_flattened());
            hash.update(&shade.toward.to_le_bytes());
            hash.update(&[shade.radial.into(), shade.is_line.into()]);
        }
    }
}
