//! The light that the Earth's air scatters towards the eye.
//!
//! From one eye, that depends only on how far a ray passes from the centre, and on which side as the Sun sees it. So rays
//! are marched once a frame into a small table, which pixels look up. The colours of sunset are not painted: they are
//! what Rayleigh scattering and ozone leave of sunlight on a long path.

use std::f32::consts::{FRAC_PI_2, PI};

use flyby_picture::Quad;
use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, Lanes3, ONE, ZERO, decay, mix, nearest, saturate, splat};
use glam::{DVec3, Vec3};

use crate::rays::Ray;

/// The optical depths straight down: of the molecules, of the haze among them, and of ozone.
const RAYLEIGH: Vec3 = Vec3::new(0.046, 0.108, 0.265);
const HAZE: f32 = 0.012;
const OZONE: Vec3 = Vec3::new(0.014, 0.022, 0.001);
/// What dims a ray that is neither grazing nor very high.
pub(super) const EXTINCTION: Vec3 = Vec3::new(0.02, 0.075, 0.135);
/// The scale height in radii. It is half as much again as the true one, as a lens's glow makes it look.
const HEIGHT: f32 = 12.0 / 6378.0;
/// Ozone reaches this many times as high, and the air ends this many scale heights up.
const OZONE_HEIGHT: f32 = 2.0;
const TOP: f32 = 9.0;
/// The table's rows for rays that meet the ground and for those that pass it, and its columns.
pub const GROUND_ROWS: usize = 64;
pub const LIMB_ROWS: usize = 40;
pub const SIDES: usize = 64;
/// The steps of a ray on each side of its lowest point.
const STEPS: usize = 8;

pub struct Air {
    /// The light and the opacity of each ray.
    pub table: Vec<Lanes>,
    /// The moment of a ray that passes on the Sun's side.
    pub sunward: Lanes3,
    pub top: f32,
}

/// The eye lies on z, and the Sun in the x-z plane.
struct Scene {
    distance: f32,
    sun: Vec3,
    height: f32,
    amount: f32,
}

/// The air between a point and the Sun, in depths straight down from the ground, by an approximation of Chapman's function.
fn column(radius: f32, sun_cosine: Lanes, height: f32) -> Lanes {
    let grazing = (FRAC_PI_2 / height).sqrt();
    let upward = libm::expf((1.0 - radius) / height) * grazing / (sun_cosine.abs() * (grazing - 1.0) + 1.0);
    // Towards a Sun below the horizon the ray first sinks, and it is lost if that takes it into the ground.
    let lowest = ((ONE - sun_cosine * sun_cosine).fast_max(ZERO).sqrt() * radius - 1.0) / height;
    let through = decay(lowest.fast_max(ZERO)) * (ONE + (-lowest).fast_max(ZERO) * 6.0) * (2.0 * grazing);
    sun_cosine.simd_gt(ZERO).bitselect(upward, (through - upward).fast_max(upward))
}

impl Scene {
    /// The light and the opacity of the rays that pass `miss` from the centre, on every side.
    fn row(&self, miss: f32, meets_ground: bool, table: &mut Vec<Lanes>) {
        let sine = (miss / self.distance).min(1.0);
        let cosine = (1.0 - sine * sine).sqrt();
        let reach = |radius: f32| (radius * radius - miss * miss).max(0.0).sqrt();
        let entry = reach((1.0 + TOP * self.height).min(self.distance));
        let lowest = if meets_ground { reach(1.0) } else { 0.0 };
        // Steps are short where the air is dense. They are measured along the ray from its nearest point to the centre.
        let at = |step: usize, end: f32| lowest + (end - lowest) * (step as f32 / STEPS as f32).powi(2);
        let inward = (0..STEPS).rev().map(|step| [-at(step + 1, entry), -at(step, entry)]);
        let exit = reach(1.0 + TOP * self.height);
        let outward = (0..STEPS).filter(|_| !meets_ground).map(|step| [at(step, exit), at(step + 1, exit)]);

        let mut light = [Lanes3::default(); SIDES / LANES];
        let mut clear = Vec3::ONE;
        for [from, to] in inward.chain(outward) {
            let along = from.midpoint(to);
            let radius = libm::hypotf(miss, along);
            let mass = |height: f32| libm::expf((1.0 - radius) / height) * (to - from) / height * self.amount;
            let depth = (RAYLEIGH + HAZE) * mass(self.height) + OZONE * mass(self.height * OZONE_HEIGHT);
            let kept = (-depth).map(libm::expf);
            let seen = clear * (1.0 - kept) / (depth + 1e-12) * mass(self.height);
            clear *= kept;
            for (index, light) in light.iter_mut().enumerate() {
                let half_sine = (INDEX + (index * LANES) as f32) * (1.0 / (SIDES - 1) as f32);
                let aside = (ONE - half_sine * half_sine * 2.0) * self.sun.x;
                let ahead = aside * sine - self.sun.z * cosine;
                let sun_cosine = ((aside * cosine + self.sun.z * sine) * miss + ahead * along) * (1.0 / radius);
                let air = column(radius, sun_cosine, self.height) * self.amount;
                let ozone = column(radius, sun_cosine, self.height * OZONE_HEIGHT) * self.amount;
                let sunlight = (Lanes3::from(RAYLEIGH + HAZE) * air + Lanes3::from(OZONE) * ozone).map(decay);
                // Haze throws light onwards, by Henyey and Greenstein's law with an asymmetry of 0.7.
                let spread = 1.49 - ahead * 1.4;
                let hazy = (HAZE * 0.25 * 0.51) / (spread * spread.sqrt());
                let scattering = Lanes3::from(RAYLEIGH) * ((ONE + ahead * ahead) * (3.0 / 16.0)) + Lanes3::even(hazy);
                // Light that has been scattered more than once is bluer, and carries on into twilight.
                let dusk = saturate(sun_cosine * 2.6 + 0.45);
                let again = Lanes3::from(RAYLEIGH * Vec3::new(0.03, 0.07, 0.17)) * (dusk * dusk * dusk);
                *light = *light + (scattering * sunlight + again) * Lanes3::from(seen);
            }
        }
        table.extend(light.into_iter().flat_map(|rgb| Quad { rgb, alpha: splat(1.0 - clear.y) }.pixels()));
    }
}

/// The share of the table's rows for the ground that lie before a ray. They crowd towards the limb.
#[inline(always)]
fn ground_row(miss: Lanes, facing: Lanes) -> Lanes {
    (miss + ONE - facing.sqrt()) * 0.5
}

impl Air {
    /// `pixel` is a pixel's width at the limb, in radii. Air that is thinner than that is spread over it.
    pub fn new(eye: DVec3, sun: DVec3, pixel: f32, amount: f32) -> Self {
        let axis = eye.normalize();
        let aside = sun.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
        let height = HEIGHT.max(0.6 * pixel).min(0.03);
        let sun = Vec3::new(sun.dot(aside) as f32, 0.0, sun.dot(axis) as f32);
        let scene = Scene { distance: eye.length() as f32, sun, height, amount };
        let mut table = Vec::with_capacity((GROUND_ROWS + LIMB_ROWS + 1) * SIDES + 1);
        for row in 0..GROUND_ROWS {
            let is_before = |angle: f32| {
                let (miss, facing) = libm::sincosf(angle);
                ground_row(splat(miss), splat(facing.max(0.0))).to_array()[0] < row as f32 / (GROUND_ROWS - 1) as f32
            };
            let halves = std::iter::successors(Some(PI / 4.0), |step| Some(step / 2.0)).take(18);
            let angle = halves.fold(0.0, |angle, step| if is_before(angle + step) { angle + step } else { angle });
            scene.row(libm::sinf(angle), true, &mut table);
        }
        for row in 0..LIMB_ROWS {
            scene.row(1.0 + TOP * height * row as f32 / (LIMB_ROWS - 1) as f32, false, &mut table);
        }
        table.resize(table.len() + SIDES + 1, ZERO);
        Self { table, sunward: axis.cross(aside).into(), top: TOP * height }
    }

    #[inline(always)]
    fn look_up(&self, ray: &Ray, moment: Lanes, row: Lanes) -> Quad {
        let side = saturate(0.5 - 0.5 * ray.moment.dot(self.sunward) / (moment + 1e-20)).sqrt() * (SIDES - 1) as f32;
        let [(top, rows), (left, columns)] = [row, side].each(|place| nearest(place - 0.499_9));
        let [down, across] = [row - top, side - left].each(Lanes::to_array);
        let starts = (rows * wide::i32x4::splat(SIDES as i32) + columns).to_array();
        Quad::from_pixels([0, 1, 2, 3].each(
            #[inline(always)]
            |lane: usize| {
                let block = &self.table[starts[lane] as usize..][..SIDES + 2];
                let [upper, lower] = [0, SIDES].each(|at| mix(block[at], block[at + 1], splat(across[lane])));
                mix(upper, lower, splat(down[lane]))
            },
        ))
    }

    /// The light in front of the ground. `moment` is the length of the ray's own, and `facing` its cosine at the ground.
    #[inline(always)]
    pub fn over_ground(&self, ray: &Ray, moment: Lanes, miss: Lanes, facing: Lanes) -> Lanes3 {
        self.look_up(ray, moment, saturate(ground_row(miss, facing)) * (GROUND_ROWS - 1) as f32).rgb
    }

    #[inline(always)]
    pub fn beyond_limb(&self, ray: &Ray, moment: Lanes, miss: Lanes) -> Quad {
        let row = saturate((miss - ONE) / self.top) * (LIMB_ROWS - 1) as f32 + GROUND_ROWS as f32;
        self.look_up(ray, moment, row)
    }
}
