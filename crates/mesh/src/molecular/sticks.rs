//! Bonds as sticks, each half in its atom's colour, with a ball or a rounded joint at each atom.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{AtomMesh, Balls, BondOrder, Builder, MultipleBond, afforded, sides_of};

/// Among rounded joints, an atom with no bond, such as an ion, is a ball of this share of its radius.
const LONE: f32 = 0.4;
/// The radius of the lesser sticks of a multiple bond, and how far they lie from its axis, in radii of a single bond.
const THIN: f32 = 0.55;
const APART: f32 = 0.85;
/// The gap between a ring's bond and the stick inside it.
const RING_GAP: f32 = 0.09;

/// The stick of a hydrogen, which has this radius, is thinner by a share, so that the skeleton stands out.
const HYDROGEN: f32 = 1.2;
const HYDROGEN_STICK: f32 = 0.65;

/// The points of a circle of radius 1.
pub(super) struct Circle(Vec<Vec2>);

impl Circle {
    pub fn new(radius: f32, tolerance: f32) -> Self {
        let sides = sides_of(radius, tolerance);
        Self((0..sides).map(|side| Vec2::from_angle(TAU * side as f32 / sides as f32)).collect())
    }

    fn sides(&self) -> u32 {
        self.0.len() as u32
    }
}

impl Builder {
    pub(super) fn ball(&mut self, centre: Vec3, radius: f32, circle: &Circle, atom: u32) {
        let sides = circle.sides();
        let bands = sides.div_ceil(2);
        let south = self.count();
        self.vertex(centre - Vec3::Z * radius, Vec3::NEG_Z, atom);
        for band in 1..bands {
            let (width, depth) = libm::sincosf(PI * band as f32 / bands as f32);
            for point in &circle.0 {
                let normal = (*point * width).extend(-depth);
                self.vertex(centre + normal * radius, normal, atom);
            }
            if band > 1 {
                self.join_rings(sides);
            }
        }
        let north = self.count();
        self.vertex(centre + Vec3::Z * radius, Vec3::Z, atom);
        for side in 0..sides {
            let next = (side + 1) % sides;
            let last = north - sides;
            self.geometry
                .triangles
                .extend([[south, south + 1 + next, south + 1 + side], [north, last + side, last + next]]);
        }
    }

    /// An open tube whose colour runs from one atom's to another's.
    fn sleeve(&mut self, ends: [Vec3; 2], radius: f32, circle: &Circle, atoms: [u32; 2]) {
        let axis = (ends[1] - ends[0]).normalize_or(Vec3::X);
        let across = axis.any_orthonormal_vector();
        let up = axis.cross(across);
        for (end, atom) in ends.into_iter().zip(atoms) {
            for point in &circle.0 {
                let normal = across * point.x + up * point.y;
                self.vertex(end + normal * radius, normal, atom);
            }
        }
        self.join_rings(circle.sides());
    }

    /// An open tube, of which each half belongs to one atom.
    pub(super) fn tube(&mut self, [from, to]: [Vec3; 2], radius: f32, circle: &Circle, atoms: [u32; 2]) {
        if atoms[0] == atoms[1] {
            return self.sleeve([from, to], radius, circle, atoms);
        }
        self.sleeve([from, from.midpoint(to)], radius, circle, [atoms[0]; 2]);
        self.sleeve([from.midpoint(to), to], radius, circle, [atoms[1]; 2]);
    }

    fn capsule(&mut self, ends: [Vec3; 2], radius: f32, circle: &Circle, atoms: [u32; 2]) {
        self.tube(ends, radius, circle, atoms);
        self.ball(ends[0], radius, circle, atoms[0]);
        self.ball(ends[1], radius, circle, atoms[1]);
    }

    fn multiple_bond(&mut self, balls: &Balls, bond: &MultipleBond, radius: f32, [wide, narrow]: [&Circle; 2]) {
        let [from, to] = bond.ends.map(|end| balls.centre(end as usize));
        let axis = (to - from).normalize_or(Vec3::X);
        let side = bond.side.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
        let thin = THIN * radius;
        let beside = |offset: f32, shares: [f32; 2]| shares.map(|share| from.lerp(to, share) + side * offset);
        let inward = radius + thin + RING_GAP;
        match bond.order {
            BondOrder::Single => self.tube([from, to], radius, wide, bond.ends),
            BondOrder::Aromatic => {
                self.tube([from, to], radius, wide, bond.ends);
                for (shares, atom) in [[0.26, 0.38], [0.62, 0.74]].into_iter().zip(bond.ends) {
                    self.capsule(beside(inward, shares), 0.8 * thin, narrow, [atom; 2]);
                }
            }
            BondOrder::Double if bond.in_ring => {
                self.tube([from, to], radius, wide, bond.ends);
                self.capsule(beside(inward, [0.24, 0.76]), thin, narrow, bond.ends);
            }
            BondOrder::Double => {
                for offset in [-APART, APART] {
                    self.capsule(beside(offset * radius, [0.0, 1.0]), thin, narrow, bond.ends);
                }
            }
            BondOrder::Triple => {
                for offset in [-1.4, 0.0, 1.4] {
                    self.capsule(beside(offset * APART * radius, [0.0, 1.0]), 0.8 * thin, narrow, bond.ends);
                }
            }
        }
    }
}

/// Sticks of a radius, if that is above 0. Each atom is a ball of `ball_share` of its own radius, or else a joint.
pub fn sticks(balls: &Balls, radius: f32, ball_share: f32, tolerance: f32) -> AtomMesh {
    const USUAL_ATOM: f32 = 1.7;
    let usual_ball = radius.max(USUAL_ATOM * ball_share);
    let tolerance = afforded(tolerance, |tolerance| {
        let around_ball = sides_of(usual_ball, tolerance) as usize;
        let around_stick = sides_of(radius, tolerance) as usize;
        balls.balls.len() * around_ball * around_ball
            + (balls.bonds.len() + 4 * balls.multiples.len()) * 4 * around_stick
    });
    // The outline of a thin stick matters more than its size says, since its two sides are seen together.
    let wide = Circle::new(radius, tolerance / 2.0);
    let narrow = Circle::new(THIN * radius, tolerance / 2.0);
    let round = Circle::new(USUAL_ATOM * ball_share.max(LONE), tolerance / 2.0);
    let stick_of = |atom: usize| {
        if balls.radius(atom) == HYDROGEN && ball_share == 0.0 { HYDROGEN_STICK * radius } else { radius }
    };
    let mut builder = Builder::default();
    // From afar, joints, the halves of a bond and its second line are all under a pixel, and would be most of the mesh.
    let is_far = tolerance > 2.0 * radius;
    for (atom, is_bonded) in balls.bonded().into_iter().enumerate() {
        let share = if is_bonded || ball_share > 0.0 { ball_share } else { LONE * (5.0 * radius).min(1.0) };
        let own = share * balls.radius(atom);
        if own > radius || !is_far || !is_bonded {
            builder.ball(
                balls.centre(atom),
                own.max(stick_of(atom)),
                if own > radius { &round } else { &wide },
                atom as u32,
            );
        }
    }
    if radius > 0.0 && is_far {
        for ends in balls.all_bonds() {
            builder.sleeve(ends.map(|end| balls.centre(end as usize)), radius, &wide, ends);
        }
    } else if radius > 0.0 {
        for &ends in &balls.bonds {
            let radius = stick_of(ends[0] as usize).min(stick_of(ends[1] as usize));
            builder.tube(ends.map(|end| balls.centre(end as usize)), radius, &wide, ends);
        }
        balls.multiples.iter().for_each(|bond| builder.multiple_bond(balls, bond, radius, [&wide, &narrow]));
    }
    builder.finish_pieces(tolerance)
}
