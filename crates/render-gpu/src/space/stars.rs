//! Points of light. The catalogue stays on the card, which places each star for itself.

use flyby_passes::{FLAT_HEIGHT, Lens, Spot, Stars};
use flyby_render_cpu::stars::{CATALOGUE, LEAST_SIGMA, light};
use glam::{Mat3, Vec3};

use crate::cover::Cover;
use crate::heap::Source;
use crate::parts::part;
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::{direction, words_of};

records! {
    struct Star {
        toward: Vec3,
        light: f32,
        color: Vec3,
    }

    struct Field {
        sky: Mat3,
        stars: u32,
        brightness: f32,
        focal: f32,
    }
}

static SHADER: Shader = Shader {
    name: "stars",
    parts: &[part!("stars.wgsl", |all| {
        all.own::<Field>();
        all.stored::<Star>();
        constants!(all; FLAT_HEIGHT, LEAST_SIGMA);
    })],
    costly: 0,
};

/// No star reaches farther than this from its middle, in a flat layer's units.
const MOST_REACH: f32 = 76.0;

fn step(planner: &mut Planner, lens: Lens, field: Field, count: usize, cover: Cover) -> Planned<Step> {
    let call =
        Call { vertices: 6 * count as u32, ..Call::new(&SHADER, Entries::corners("paint", Joining::Over), cover) };
    planner.step(call, Field { focal: lens.focal(planner.setup.size.y) as f32, ..field })
}

pub fn of_catalogue(pass: &Stars, planner: &mut Planner) -> Planned<Step> {
    let all = CATALOGUE.iter().map(|star| Star { toward: star.toward.as_vec3(), light: star.light, color: star.color });
    let stars = planner.store.shapes.keep(Source::lasting("stars"), || words_of(all))?;
    let field = Field { sky: pass.sky.as_mat3(), stars, brightness: pass.brightness, focal: 0.0 };
    step(planner, pass.lens, field, CATALOGUE.len(), Cover::whole(planner.frame))
}

pub fn of_spot(spot: &Spot, planner: &mut Planner) -> Planned<Option<Step>> {
    let size = planner.setup.size;
    let centre = (size / 2.0
        + spot.toward.truncate() * glam::DVec2::new(-1.0, 1.0) * spot.lens.focal(size.y) / spot.toward.z)
        .as_vec2();
    let reach = MOST_REACH * (size.y / FLAT_HEIGHT).max(1.0) as f32;
    let mut cover = Cover::none(planner.frame);
    if spot.toward.z >= 0.0 || cover.add_box(centre - reach, centre + reach) == 0 {
        return Ok(None);
    }
    let star = Star { toward: direction(spot.toward), light: light(spot.magnitude).min(1e30), color: spot.color };
    let stars = planner.store.shapes.put(words_of([star]))?;
    step(planner, spot.lens, Field { sky: Mat3::IDENTITY, stars, brightness: 1.0, focal: 0.0 }, 1, cover).map(Some)
}
