//! Richardson's ribbons: a band for a helix, an arrow for a strand, a cord for a loop, and a ladder for a nucleic acid.
//!
//! Each residue owns the curve from halfway to the residue before it to halfway to the next. So its colour has sharp
//! ends, and a part of a chain lies exactly on the whole.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec3};

use super::sticks::Circle;
use super::{AtomMesh, Balls, Builder, Guide, RibbonForm, afforded};

/// A section through a ribbon: a rectangle with round corners.
#[derive(Clone, Copy)]
struct Profile {
    /// Half of its width and of its thickness.
    half: Vec2,
    corner: f32,
    /// Its faces are shaded flat, and not as if they bulged.
    is_flat: bool,
}

impl Profile {
    const LOOP: Self = Self::rounded(0.26, 0.26);
    const HELIX: Self = Self::rounded(1.2, 0.24);
    const NUCLEIC: Self = Self::rounded(0.85, 0.85);
    const STRAND: Self = Self { half: Vec2::new(1.0, 0.26), corner: 0.08, is_flat: true };
    const ARROW_BASE: f32 = 1.7;

    const fn rounded(width: f32, thickness: f32) -> Self {
        Self { half: Vec2::new(width, thickness), corner: thickness, is_flat: false }
    }
}

/// A place on the middle line of a ribbon, with the directions of its length and of its width.
struct Station {
    point: Vec3,
    along: Vec3,
    side: Vec3,
}

/// One residue, with those that it joins.
struct Residue {
    before: Option<(Vec3, Guide)>,
    own: (Vec3, Guide),
    after: Option<(Vec3, Guide)>,
}

/// A station on the Hermite curve between two guides.
fn between((start, first): (Vec3, Guide), (end, second): (Vec3, Guide), share: f32) -> Station {
    let chord = end - start;
    let square = 3.0 * chord - 2.0 * first.tangent - second.tangent;
    let cube = first.tangent + second.tangent - 2.0 * chord;
    let point = start + (first.tangent + (square + cube * share) * share) * share;
    let along = (first.tangent + (2.0 * square + 3.0 * cube * share) * share).normalize_or(Vec3::X);
    let carried = |guide: Guide| Quat::from_rotation_arc(guide.tangent.normalize_or(Vec3::X), along) * guide.side;
    let from = carried(first);
    let to = carried(second);
    // A profile is the same when it is turned half round, so the ribbon takes the lesser twist.
    let directions = [first, second].map(|guide| guide.tangent.normalize_or(Vec3::X));
    let sense = (Quat::from_rotation_arc(directions[0], directions[1]) * first.side).dot(second.side).signum();
    let side = from.lerp(to * sense, share).reject_from_normalized(along);
    Station { point, along, side: side.normalize_or(along.any_orthonormal_vector()) }
}

impl Residue {
    /// `at` runs from -0.5 to 0.5.
    fn station(&self, at: f32) -> Station {
        let (point, guide) = self.own;
        match (self.before, self.after) {
            (Some(before), _) if at < 0.0 => between(before, self.own, 1.0 + at),
            (_, Some(after)) if at >= 0.0 => between(self.own, after, at),
            // A chain goes a little past its last atom.
            _ => Station { point: point + guide.tangent * (0.3 * at), ..between(self.own, self.own, 0.0) },
        }
    }

    fn profile(&self, at: f32) -> Profile {
        let neighbour = if at < 0.0 { self.before } else { self.after };
        match self.own.1.form {
            RibbonForm::Loop => Profile::LOOP,
            RibbonForm::Nucleic => Profile::NUCLEIC,
            RibbonForm::Strand => Profile::STRAND,
            RibbonForm::Arrow => {
                let width = Profile::ARROW_BASE + (Profile::LOOP.half.x - Profile::ARROW_BASE) * (at + 0.5);
                Profile { half: Profile::STRAND.half.with_x(width), ..Profile::STRAND }
            }
            RibbonForm::Helix if neighbour.is_some_and(|(_, guide)| guide.form == RibbonForm::Helix) => Profile::HELIX,
            RibbonForm::Helix => {
                let share = 2.0 * at.abs();
                let half = Profile::HELIX.half.lerp(Profile::LOOP.half, share * share * (3.0 - 2.0 * share));
                Profile::rounded(half.x, half.y)
            }
        }
    }

    /// Whether its ribbon runs on into a neighbour's with the same section.
    fn flows_into(&self, neighbour: Option<(Vec3, Guide)>) -> bool {
        use RibbonForm::{Arrow, Helix, Loop};
        neighbour.is_some_and(|(_, other)| {
            let forms = [self.own.1.form, other.form];
            other.shown
                && (matches!(forms, [Loop | Helix, Loop | Helix]) || (forms[0] == forms[1] && forms[0] != Arrow))
        })
    }
}

/// How finely ribbons are cut.
struct Fineness {
    /// The normals around one corner of a rounded profile, and of a flat one.
    corners: [Vec<Vec2>; 2],
    tolerance: f32,
}

impl Fineness {
    fn new(tolerance: f32) -> Self {
        let count = (0.25 / tolerance.sqrt()).ceil().clamp(1.0, 6.0) as u32;
        let rounded = (0..count).map(|step| Vec2::from_angle(FRAC_PI_2 * (step as f32 + 0.5) / count as f32));
        let flat = match count {
            1 => vec![Vec2::from_angle(1.2)],
            2 => vec![Vec2::X, Vec2::Y],
            _ => vec![Vec2::X, Vec2::ONE.normalize(), Vec2::Y],
        };
        Self { corners: [rounded.collect(), flat], tolerance }
    }

    /// The steps along one residue. A chord strays from a curve by an eighth of its second derivative.
    fn steps(&self, form: RibbonForm) -> u32 {
        let bend = match form {
            RibbonForm::Strand | RibbonForm::Arrow => 2.0,
            RibbonForm::Loop | RibbonForm::Nucleic => 4.5,
            RibbonForm::Helix => 7.0,
        };
        (bend / (8.0 * self.tolerance)).sqrt().ceil().clamp(1.0, 20.0) as u32
    }

    /// The points of a profile with their normals, anticlockwise.
    fn outline(&self, profile: Profile) -> Vec<[Vec2; 2]> {
        let corner = &self.corners[usize::from(profile.is_flat)];
        let mut points = Vec::with_capacity(4 * corner.len());
        for (quarter, signs) in
            [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(Vec2::from).into_iter().enumerate()
        {
            for step in 0..corner.len() {
                let normal = corner[if quarter % 2 == 0 { step } else { corner.len() - 1 - step }];
                // A square with corners on the circle would look too thin beside a finer ribbon.
                let reach = profile.corner * if corner.len() == 1 { 1.15 } else { 1.0 };
                points.push([(profile.half - profile.corner + normal * reach) * signs, normal * signs]);
            }
        }
        points
    }
}

impl Builder {
    fn ribbon(&mut self, residue: &Residue, atom: u32, size: f32, fineness: &Fineness) {
        let steps = fineness.steps(residue.own.1.form);
        let mut last_side = Vec3::ZERO;
        for step in 0..=steps {
            let at = step as f32 / steps as f32 - 0.5;
            let Station { point, along, side } = residue.station(at);
            // The curves on the two sides of a guide may take its width in opposite senses.
            let side = side * side.dot(last_side).signum();
            last_side = side;
            let placed = |flat: Vec2| side * flat.x + along.cross(side) * flat.y;
            let outline = fineness.outline(residue.profile(at));
            let ring = |builder: &mut Self, normal: Option<Vec3>| {
                for &[offset, own] in &outline {
                    builder.vertex(point + placed(offset) * size, normal.unwrap_or(placed(own)), atom);
                }
            };
            let sides = outline.len() as u32;
            // A cap is joined to the side by faces of no area, which fill the corner when an outline swells the mesh.
            let is_capped = step == 0 && !residue.flows_into(residue.before);
            if is_capped {
                ring(self, Some(-along));
                self.cap(sides, false);
            }
            ring(self, None);
            if step > 0 || is_capped {
                self.join_rings(sides);
            }
            if step == steps && !residue.flows_into(residue.after) {
                ring(self, Some(along));
                self.join_rings(sides);
                self.cap(sides, true);
            }
        }
    }

    /// Fills the last ring, of so many vertices.
    fn cap(&mut self, sides: u32, faces_on: bool) {
        let first = self.count() - sides;
        let triangle = |corner: u32| if faces_on { [first, corner - 1, corner] } else { [first, corner, corner - 1] };
        self.geometry.triangles.extend((first + 2..first + sides).map(triangle));
    }
}

/// The ribbons of the guides, and each bond as a rod as thick as its second ball.
pub fn ribbons(balls: &Balls, size: f32, tolerance: f32) -> AtomMesh {
    let tolerance = afforded(tolerance, |tolerance| {
        let fineness = Fineness::new(tolerance);
        balls.guides.len() * fineness.steps(RibbonForm::Helix) as usize * fineness.corners[0].len() * 8
    });
    let fineness = Fineness::new(tolerance);
    let circle = Circle::new(Profile::NUCLEIC.corner * size, tolerance);
    let guide = |index: usize| Some((balls.centre(index), *balls.guides.get(index)?));
    let mut builder = Builder::default();
    for (index, own) in balls.guides.iter().enumerate().filter(|(_, guide)| guide.shown) {
        let residue = Residue {
            before: index.checked_sub(1).and_then(guide).filter(|(_, before)| before.joins),
            own: (balls.centre(index), *own),
            after: balls.guides.get(index + 1).filter(|_| own.joins).and_then(|_| guide(index + 1)),
        };
        builder.ribbon(&residue, index as u32, size, &fineness);
        // A round end hides the joint between nucleotides that hinge on each other.
        for (at, neighbour) in [(-0.5, residue.before), (0.5, residue.after)] {
            if own.form == RibbonForm::Nucleic && !residue.flows_into(neighbour) {
                builder.ball(residue.station(at).point, Profile::NUCLEIC.corner * size, &circle, index as u32);
            }
        }
    }
    for &[from, to] in &balls.bonds {
        let radius = balls.radius(to as usize) * size;
        builder.tube([from, to].map(|end| balls.centre(end as usize)), radius, &circle, [to; 2]);
    }
    for end in balls.guides.len()..balls.balls.len() {
        builder.ball(balls.centre(end), balls.radius(end) * size, &circle, end as u32);
    }
    builder.finish_pieces(tolerance)
}
