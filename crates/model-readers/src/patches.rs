//! `.bpt` files: a count of Bézier patches, then for each its two degrees and its control points.

use flyby_base::asset::plain_text;
use flyby_base::{Result, fail, limits, quoted};
use flyby_mesh::patch::Patch;
use flyby_model::{Model, Piece};
use flyby_passes::solids::Shape;
use glam::Vec3;

/// Raises a Bézier curve to degree 3, without changing its shape.
fn cubic(points: &[Vec3]) -> [Vec3; 4] {
    match *points {
        [a, d] => [a, a.lerp(d, 1.0 / 3.0), d.lerp(a, 1.0 / 3.0), d],
        [a, b, d] => [a, b.lerp(a, 1.0 / 3.0), b.lerp(d, 1.0 / 3.0), d],
        _ => std::array::from_fn(|index| points[index]),
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Model> {
    let text = plain_text(bytes)?;
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default()).zip(1..);
    let mut words = lines.flat_map(|(line, number)| line.split_whitespace().map(move |word| (word, number)));
    let mut number = |what: &str, is_sound: &dyn Fn(f32) -> bool| match words.next() {
        Some((word, _)) if let Some(number) = word.parse().ok().filter(|&number| is_sound(number)) => Ok(number),
        Some((word, line)) => fail!("line {line} has {} where {what} is needed", quoted(word)),
        None => fail!("it ends where {what} is needed; is it cut short?"),
    };
    let whole = |most: usize| move |number: f32| number.fract() == 0.0 && (1.0..=most as f32).contains(&number);

    let mut patches: Vec<Patch> = Vec::new();
    for _ in
        0..number(&format!("the count of patches, at most {},", limits::PATCHES), &whole(limits::PATCHES))? as usize
    {
        let mut degree = || number("a degree from 1 to 3", &whole(3)).map(|degree| degree as usize + 1);
        let down = degree()?;
        let across = degree()?;
        let parts = (0..3 * down * across).map(|_| number("a coordinate", &|number| number.abs() <= 1e15));
        let points: Vec<Vec3> = bytemuck::pod_collect_to_vec(&parts.collect::<Result<Vec<f32>>>()?);
        let rows: Vec<[Vec3; 4]> = points.chunks(across).map(cubic).collect();
        let columns = [0, 1, 2, 3].map(|at| cubic(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()));
        patches.push(std::array::from_fn(|index| columns[index % 4][index / 4]));
    }
    let mut model = Model::default();
    if let Some((_, line)) = words.next() {
        model.skip(format!("all from line {line} on, which is past its count of patches"));
    }
    let shape = Shape::PatchSet(model.keep(bytemuck::cast_slice(&patches)));
    model.pieces.push(Piece::still(shape, None));
    Ok(model)
}
