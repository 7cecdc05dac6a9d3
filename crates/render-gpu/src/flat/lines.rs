//! Thin lines through points in space.

use flyby_render_cpu::lines::PreparedLines;
use glam::{Vec3, Vec4};

use crate::cover::Cover;
use crate::parts::{SOURCES, VEILS, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::Single;

records! {
    struct Lines {
        color: Vec4,
        points: u32,
        reach: f32,
        /// The depth at which a nearness of 1 counts.
        nearest_depth: f32,
        pixel: f32,
    }
}

static SHADER: Shader = Shader {
    name: "lines",
    parts: &[
        SOURCES,
        VEILS,
        part!("lines.wgsl", |all| {
            all.own::<Lines>();
        }),
    ],
    costly: 0,
};

pub fn step(lines: &PreparedLines, planner: &mut Planner) -> Planned<Step> {
    let nearest = lines.segments.as_flattened().iter().map(|end| end.z).fold(f32::MIN_POSITIVE, f32::max);
    let mut cover = Cover::none(planner.frame);
    let mut work = 0;
    let mut points: Vec<Vec3> = Vec::new();
    for ends in &lines.segments {
        let [start, end] = ends.map(|end| end.with_z((end.z / nearest).max(1e-18)));
        // Most segments go on from the last, and need only one more point.
        if points.last() != Some(&start) {
            points.extend([Vec3::ZERO, start]);
        }
        points.push(end);
        cover.add_box(start.min(end).truncate() - lines.reach, start.max(end).truncate() + lines.reach);
        work += ((start.distance(end) + 2.0 * lines.reach) * 2.0 * lines.reach) as u64;
    }
    let record = Lines {
        color: lines.color.single(),
        points: planner.store.images.put(bytemuck::cast_slice(&points).to_vec())?,
        reach: lines.reach,
        nearest_depth: lines.lifted / nearest,
        pixel: lines.pixel.unwrap_or_default(),
    };
    let own = planner.uniform(record);
    let gather = Call::new(&SHADER, Entries::corners("gather", Joining::Greatest), cover.clone());
    let gather = planner.draw_at(Call { vertices: 6 * (points.len() as u32 - 1), work, ..gather }, own)?;
    let paint = Call::new(&SHADER, Entries::slabs(Joining::Over), cover).with(planner.veiled_if(lines.pixel.is_some()));
    Ok(Step::Gather(Box::new([gather, planner.draw_at(paint, own)?])))
}
