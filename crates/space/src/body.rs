//! The catalogue of bodies.

use std::sync::{Arc, LazyLock};

use flyby_animation::date;
use flyby_base::asset::builtin;
use flyby_base::{Result, did_you_mean, fail, limits, quoted, table};
use glam::{DMat3, DVec3, Vec3};
use serde::Deserialize;

use super::known::KnownPositions;
use super::orbit::{Conic, Ellipse, FlightLeg, Term};
use super::rotation::{Rotation, Wobble};
use super::{Ephemeris, craft};

/// The centre of mass of Earth and Moon.
const BARYCENTRE: &str = "emb";

pub struct Body {
    /// The name is in lower case, without spaces.
    pub name: String,
    /// The planet of a moon.
    pub planet: Option<Arc<Body>>,
    /// `None` for a spacecraft or a mere point.
    pub(crate) globe: Option<Globe>,
    /// The colour of one that a film added.
    pub(crate) color: Option<Vec3>,
    is_craft: bool,
    path: Trajectory,
}

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub(crate) struct Globe {
    /// The radii along the prime meridian, 90° east of it, and the pole.
    pub radii: DVec3,
    pub rotation: Rotation,
    pub gm: f64,
    system_gm: f64,
}

pub enum Trajectory {
    Origin,
    /// The solar system's centre of mass.
    Balance,
    Ellipse(Ellipse),
    /// Earth balances the Moon about their centre of mass.
    OppositeMoon,
    Flight(Vec<FlightLeg>),
    /// With the turn that takes the ecliptic to the plane of its elements.
    Conic(Arc<Body>, Conic, DMat3),
    Table(Arc<Body>, Ephemeris),
}

/// What a film says of a body of its own.
pub struct Appearance {
    /// Without one it is a spacecraft.
    pub radius: Option<f64>,
    pub color: Vec3,
    /// The length of its day, in hours.
    pub day: f64,
}

/// The built-in bodies, and a film's own.
#[derive(Clone, Default)]
pub struct Catalogue(Vec<Arc<Body>>);

#[derive(Deserialize)]
struct BodyRow {
    body: String,
    parent: String,
    gm_km3_s2: f64,
    system_gm_km3_s2: Option<f64>,
    radius_a_km: f64,
    radius_b_km: f64,
    radius_c_km: f64,
}

pub fn plain(name: &str) -> String {
    name.chars().filter(|c| !" -_".contains(*c)).flat_map(char::to_lowercase).collect()
}

static BODIES: LazyLock<Vec<Arc<Body>>> = LazyLock::new(|| {
    let terms: Vec<Term> = table!("orbits/element_terms.csv");
    let wobbles: Vec<Wobble> = table!("orbits/rotation_terms.csv");
    let legs: Vec<FlightLeg> = table!("orbits/voyager_arcs.csv");
    let mut ellipses: Vec<Ellipse> = table!("orbits/elements.csv");
    let mut path = |name: &str| match ellipses.iter().position(|ellipse| ellipse.body == name) {
        Some(index) => {
            let mut ellipse = ellipses.swap_remove(index);
            ellipse.terms = terms.iter().filter(|term| term.body == name).cloned().collect();
            Trajectory::Ellipse(ellipse)
        }
        None if name == "Earth" => Trajectory::OppositeMoon,
        None if name == "Sun" => Trajectory::Origin,
        None if name == "SSB" => Trajectory::Balance,
        None => Trajectory::Flight(legs.iter().filter(|leg| leg.craft == name).cloned().collect()),
    };

    let table = include_str!("../../../assets/orbits/bodies.csv");
    let rows: Vec<BodyRow> = builtin::rows(table);
    let rotations: Vec<Rotation> = builtin::rows(table);
    let mut bodies: Vec<Arc<Body>> = Vec::new();
    for (row, mut rotation) in rows.into_iter().zip(rotations) {
        rotation.wobbles = wobbles.iter().filter(|wobble| wobble.body == row.body).cloned().collect();
        let globe = Globe {
            radii: DVec3::new(row.radius_a_km, row.radius_b_km, row.radius_c_km),
            rotation,
            gm: row.gm_km3_s2,
            system_gm: row.system_gm_km3_s2.unwrap_or(row.gm_km3_s2),
        };
        // The table has each planet before its moons.
        let planet = bodies.iter().find(|other| other.name == plain(&row.parent) && !other.is_sun()).cloned();
        bodies.push(Arc::new(Body {
            name: plain(&row.body),
            planet,
            globe: Some(globe),
            color: None,
            is_craft: false,
            path: path(&row.body),
        }));
    }
    for (name, is_craft) in [("Voyager 1", true), ("Voyager 2", true), ("EMB", false), ("SSB", false)] {
        bodies.push(Arc::new(Body {
            name: plain(name),
            planet: None,
            globe: None,
            color: None,
            is_craft,
            path: path(name),
        }));
    }
    bodies
});

impl Catalogue {
    pub fn all(&self) -> impl Iterator<Item = &Arc<Body>> + Clone {
        Body::all().iter().chain(&self.0)
    }

    /// Case, spaces and hyphens do not count.
    pub fn named(&self, name: &str) -> Result<&Arc<Body>> {
        find(name, self.all())
    }

    /// Unlike `named`, this spends no time on a hint when there is no such body.
    pub fn get(&self, name: &str) -> Option<&Arc<Body>> {
        look_up(name, self.all())
    }

    /// One of the film's own replaces an earlier one of its name.
    pub fn add(&mut self, name: &str, path: Trajectory, Appearance { radius, color, day }: Appearance) -> Result<()> {
        let name = plain(name);
        if Body::named(&name).is_ok() || name.is_empty() {
            fail!("{} is taken; choose another name", quoted(&name));
        }
        self.0.retain(|other| other.name != name);
        if self.0.len() >= limits::BODIES {
            fail!("a film adds at most {} bodies; remove some", limits::BODIES);
        }
        let centre =
            if let Trajectory::Conic(centre, ..) | Trajectory::Table(centre, _) = &path { Some(centre) } else { None };
        if centre.is_some_and(|centre| Body::named(&centre.name).is_err()) {
            fail!("a body can go round only a built-in one; give its path from one of those");
        }
        let planet = centre
            .filter(|centre| radius.is_some() && centre.globe.is_some() && !centre.is_sun())
            .map(|centre| centre.planet.as_ref().unwrap_or(centre).clone());
        let globe = radius.map(|radius| Globe {
            radii: DVec3::splat(radius),
            rotation: Rotation::upright(day),
            gm: 0.0,
            system_gm: 0.0,
        });
        self.0.push(Arc::new(Body { name, planet, is_craft: globe.is_none(), globe, color: Some(color), path }));
        Ok(())
    }
}

fn look_up<'a>(name: &str, mut bodies: impl Iterator<Item = &'a Arc<Body>> + Clone) -> Option<&'a Arc<Body>> {
    bodies.clone().find(|body| body.name == name).or_else(|| {
        let name = plain(name);
        bodies.find(|body| body.name == name)
    })
}

fn find<'a>(name: &str, bodies: impl Iterator<Item = &'a Arc<Body>> + Clone) -> Result<&'a Arc<Body>> {
    let Some(body) = look_up(name, bodies.clone()) else {
        let hint = did_you_mean(&plain(name), bodies.map(|body| &body.name), "\"bodies\" lists them");
        fail!("no body is called {}{hint}", quoted(name));
    };
    Ok(body)
}

impl Body {
    /// The built-in ones.
    pub fn all() -> &'static [Arc<Body>] {
        &BODIES
    }

    pub fn named(name: &str) -> Result<&'static Arc<Body>> {
        find(name, BODIES.iter())
    }

    /// Its name as a label has it.
    pub fn title(&self) -> String {
        let (word, number) = self.name.split_at(self.name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let mut letters = word.chars();
        let word: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        format!("{word} {number}").trim().into()
    }

    pub fn is_sun(&self) -> bool {
        matches!(self.path, Trajectory::Origin)
    }

    pub fn is_craft(&self) -> bool {
        self.is_craft
    }

    /// The radius in km that it is drawn with.
    pub fn size(&self) -> f64 {
        if self.is_craft { craft::RADIUS } else { self.radius() }
    }

    /// The body that it goes round, if that is not the Sun.
    pub fn centre(&self) -> Option<&Arc<Body>> {
        if let Trajectory::Conic(centre, ..) | Trajectory::Table(centre, _) = &self.path {
            Some(centre)
        } else {
            self.planet.as_ref()
        }
    }

    /// Gives its period in days, which is infinite unless its path closes.
    pub fn period(&self) -> f64 {
        match &self.path {
            Trajectory::Ellipse(ellipse) => ellipse.period(),
            Trajectory::OppositeMoon => Self::named(BARYCENTRE).map_or(f64::INFINITY, |barycentre| barycentre.period()),
            Trajectory::Conic(centre, conic, _) => conic.period(centre.gm().0),
            _ => f64::INFINITY,
        }
    }

    pub fn first_time(&self) -> f64 {
        match &self.path {
            Trajectory::Flight(legs) => legs[0].start_jd_tdb,
            Trajectory::Table(centre, table) => table.first_time().max(centre.first_time()),
            _ => f64::NEG_INFINITY,
        }
    }

    pub fn last_time(&self) -> f64 {
        if let Trajectory::Table(_, table) = &self.path { table.last_time() } else { f64::INFINITY }
    }

    pub fn exists(&self, time: f64) -> bool {
        (self.first_time()..=self.last_time()).contains(&time)
    }

    /// The equatorial radius in km; 0 for a spacecraft.
    pub fn radius(&self) -> f64 {
        self.globe.as_ref().map_or(0.0, |globe| globe.radii.x)
    }

    /// Its axes in J2000, x through the prime meridian and z north. A spacecraft's are those of J2000.
    pub fn axes(&self, time: f64) -> DMat3 {
        self.globe.as_ref().map_or(DMat3::IDENTITY, |globe| globe.rotation.axes(time))
    }

    /// Its own, and with its moons.
    pub fn gm(&self) -> (f64, f64) {
        self.globe.as_ref().map_or((0.0, 0.0), |globe| (globe.gm, globe.system_gm))
    }

    /// The GM that holds an orbit about it. A centre of mass pulls as its system does.
    pub fn pull(&self) -> f64 {
        match &*self.name {
            BARYCENTRE => Self::named("earth").map_or(0.0, |earth| earth.gm().1),
            "ssb" => Self::named("sun").map_or(0.0, |sun| sun.gm().1),
            _ => self.gm().0,
        }
    }

    /// A warning, if this is a craft whose known flight has ended by a time.
    pub fn extrapolated(&self, time: f64) -> Option<String> {
        let Trajectory::Flight(legs) = &self.path else { return None };
        let end = date::format(legs.last().filter(|leg| leg.end_jd_tdb < time)?.end_jd_tdb, "%B %Y").ok()?;
        Some(format!(
            "the flight of {} is fitted up to {end}; later it coasts, and its position is only rough",
            self.title()
        ))
    }

    /// Geometric: where it is at that instant, not where its light left it.
    pub fn position(&self, time: f64) -> Result<DVec3> {
        self.position_from(None, time)
    }

    /// The same, more quickly if some of it is known.
    pub(crate) fn position_from(&self, known: Option<&KnownPositions>, time: f64) -> Result<DVec3> {
        let centre = self.centre().map(|centre| centre.position_from(known, time)).transpose()?;
        Ok(centre.unwrap_or_default() + self.position_in_system(known, time)?)
    }

    /// Gives its position relative to its centre, or else to the Sun.
    fn position_in_system(&self, known: Option<&KnownPositions>, time: f64) -> Result<DVec3> {
        Ok(match &self.path {
            Trajectory::Origin => DVec3::ZERO,
            Trajectory::Balance => {
                let masses = Self::all().iter().filter(|body| body.planet.is_none() && body.globe.is_some());
                let moments = masses.clone().map(|body| Ok(body.position_from(known, time)? * body.gm().1));
                moments.sum::<Result<DVec3>>()? / masses.map(|body| body.gm().1).sum::<f64>()
            }
            Trajectory::Ellipse(ellipse) => {
                known.map_or_else(|| ellipse.position(time), |known| known.on(ellipse, time))
            }
            Trajectory::Conic(centre, conic, turn) => *turn * conic.position(time, centre.gm().0),
            Trajectory::Table(..) if !self.exists(time) => {
                let [first, last, time] =
                    [self.first_time() + 0.5 / date::DAY, self.last_time() - 0.5 / date::DAY, time].map(date::show);
                fail!(
                    "the table of {} runs from {first} to {last}, and has nothing for {time}; choose a date in it",
                    self.name
                );
            }
            Trajectory::Table(_, table) => table.position(time),
            Trajectory::OppositeMoon => {
                let moon = Self::named("moon")?;
                Self::named(BARYCENTRE)?.position_from(known, time)?
                    - moon.position_in_system(known, time)? * (moon.gm().0 / self.gm().1)
            }
            Trajectory::Flight(legs) => {
                let Some(leg) = legs.iter().rev().find(|leg| leg.start_jd_tdb <= time) else {
                    let start = date::show(legs[0].start_jd_tdb + 0.5 / date::DAY);
                    fail!("{} has not left Earth on {}; choose a date from {start} on", self.name, date::show(time));
                };
                let centre = Self::named(&leg.centre)?;
                centre.position_from(known, time)? + leg.conic.position(time, centre.gm().1)
            }
        })
    }
}
