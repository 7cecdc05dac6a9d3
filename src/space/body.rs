//! The catalogue of bodies.

use std::sync::LazyLock;

use glam::{DMat3, DVec3};
use serde::Deserialize;

use super::orbit::{Ellipse, Leg, Term};
use super::rotation::{Rotation, Wobble};
use crate::anim::date;
use crate::asset::builtin::table;
use crate::source::{Result, did_you_mean, fail, quoted};

/// The centre of mass of Earth and Moon.
const BARYCENTRE: &str = "emb";

pub(crate) struct Body {
    /// In lower case, without spaces.
    pub name: String,
    /// The planet of a moon.
    pub(super) planet: Option<String>,
    /// `None` for a spacecraft or a mere point.
    pub(super) globe: Option<Globe>,
    path: Path,
}

pub(super) struct Globe {
    /// Along the prime meridian, 90° east of it, and the pole.
    pub radii: DVec3,
    pub rotation: Rotation,
    gm: f64,
    system_gm: f64,
}

enum Path {
    Origin,
    Ellipse(Ellipse),
    /// Earth balances the Moon about their centre of mass.
    OppositeMoon,
    Flight(Vec<Leg>),
}

#[derive(Deserialize)]
struct Row {
    body: String,
    parent: String,
    gm_km3_s2: f64,
    system_gm_km3_s2: Option<f64>,
    radius_a_km: f64,
    radius_b_km: f64,
    radius_c_km: f64,
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| !" -_".contains(*c)).flat_map(char::to_lowercase).collect()
}

static BODIES: LazyLock<Vec<Body>> = LazyLock::new(|| {
    let terms: Vec<Term> = table!("orbits/element_terms.csv");
    let wobbles: Vec<Wobble> = table!("orbits/rotation_terms.csv");
    let legs: Vec<Leg> = table!("orbits/voyager_arcs.csv");
    let mut ellipses: Vec<Ellipse> = table!("orbits/elements.csv");
    let mut path = |name: &str| match ellipses.iter().position(|ellipse| ellipse.body == name) {
        Some(index) => {
            let mut ellipse = ellipses.swap_remove(index);
            ellipse.terms = terms.iter().filter(|term| term.body == name).cloned().collect();
            Path::Ellipse(ellipse)
        }
        None if name == "Earth" => Path::OppositeMoon,
        None if name == "Sun" => Path::Origin,
        None => Path::Flight(legs.iter().filter(|leg| leg.craft == name).cloned().collect()),
    };

    let (rows, rotations): (Vec<Row>, Vec<Rotation>) = (table!("orbits/bodies.csv"), table!("orbits/bodies.csv"));
    let mut bodies = Vec::new();
    for (row, mut rotation) in rows.into_iter().zip(rotations) {
        rotation.wobbles = wobbles.iter().filter(|wobble| wobble.body == row.body).cloned().collect();
        let globe = Globe {
            radii: DVec3::new(row.radius_a_km, row.radius_b_km, row.radius_c_km),
            rotation,
            gm: row.gm_km3_s2,
            system_gm: row.system_gm_km3_s2.unwrap_or(row.gm_km3_s2),
        };
        let planet = Some(plain(&row.parent)).filter(|parent| !["", "sun"].contains(&parent.as_str()));
        bodies.push(Body { name: plain(&row.body), planet, globe: Some(globe), path: path(&row.body) });
    }
    for name in ["Voyager 1", "Voyager 2", "EMB"] {
        bodies.push(Body { name: plain(name), planet: None, globe: None, path: path(name) });
    }
    bodies
});

impl Body {
    pub fn all() -> &'static [Body] {
        &BODIES
    }

    /// Case, spaces and hyphens do not count.
    pub fn named(name: &str) -> Result<&'static Body> {
        let wanted = plain(name);
        let Some(body) = BODIES.iter().find(|body| body.name == wanted) else {
            let hint = did_you_mean(&wanted, BODIES.iter().map(|body| &body.name), "\"bodies\" lists them");
            fail!("no body is called {}{hint}", quoted(name));
        };
        Ok(body)
    }

    /// The equatorial radius in km; 0 for a spacecraft.
    pub fn radius(&self) -> f64 {
        self.globe.as_ref().map_or(0.0, |globe| globe.radii.x)
    }

    /// Its axes in J2000, x through the prime meridian and z north. A spacecraft's are those of J2000.
    pub fn axes(&self, time: f64) -> DMat3 {
        self.globe.as_ref().map_or(DMat3::IDENTITY, |globe| globe.rotation.axes(time))
    }

    fn gm(&self) -> (f64, f64) {
        self.globe.as_ref().map_or((0.0, 0.0), |globe| (globe.gm, globe.system_gm))
    }

    /// Geometric: where it is at that instant, not where its light left it.
    pub fn position(&self, time: f64) -> Result<DVec3> {
        let planet = self.planet.as_deref().map(|planet| Self::named(planet)?.position(time));
        Ok(planet.transpose()?.unwrap_or_default() + self.position_in_system(time)?)
    }

    /// A moon's position relative to its planet; anything else's relative to the Sun.
    pub(super) fn position_in_system(&self, time: f64) -> Result<DVec3> {
        Ok(match &self.path {
            Path::Origin => DVec3::ZERO,
            Path::Ellipse(ellipse) => ellipse.position(time),
            Path::OppositeMoon => {
                let moon = Self::named("moon")?;
                Self::named(BARYCENTRE)?.position(time)? - moon.position_in_system(time)? * (moon.gm().0 / self.gm().1)
            }
            Path::Flight(legs) => {
                let Some(leg) = legs.iter().rev().find(|leg| leg.start_jd_tdb <= time) else {
                    let start = date::show(legs[0].start_jd_tdb + 0.5 / date::DAY);
                    fail!("{} has not left Earth on {}; choose a date from {start} on", self.name, date::show(time));
                };
                let centre = Self::named(&leg.centre)?;
                centre.position(time)? + leg.position(time, centre.gm().1)
            }
        })
    }
}
