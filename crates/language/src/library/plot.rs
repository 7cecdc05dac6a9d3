//! Draws a curve with its axes.

use flyby_animation::{Curve, show_number};
use flyby_art::{Brush, Group, Mark, Paint};
use flyby_base::{Result, Span, fail};
use flyby_film::Stage;
use flyby_passes::Lens;
use flyby_text::Align;
use glam::{DAffine2, DMat2, DVec2};

const HALF: DVec2 = DVec2::new(720.0, 380.0);
const LETTERS: f64 = 28.0;
/// A longer curve is drawn by the lowest and highest point of each of so many stretches.
const MOST_STRETCHES: usize = 1500;

/// Gives round numbers from one end to the other, about five of them.
fn ticks(from: f64, to: f64) -> impl Iterator<Item = f64> {
    let power = libm::pow(10.0, libm::log10((to - from) / 7.0).floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|step| (to - from) / step <= 7.0)
        .unwrap_or(to - from);
    (0..9)
        .map(move |index| ((from / step - 1e-9).ceil() + f64::from(index)) * step)
        .filter(move |tick| *tick <= to + 1e-9 * step)
}

pub(super) fn draw(stage: &mut Stage, curve: &Curve, span: &Span) -> Result<()> {
    if stage.camera.lens != Lens::Flat {
        fail!("a plot is flat; start a new layer for it");
    }
    stage.scope.spend_on(curve.0.len() / 4)?;
    let (low, high) = curve
        .0
        .iter()
        .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), point| (low.min(*point), high.max(*point)));
    let margin = DVec2::Y * (0.04 * (high.y - low.y)).max(1e-6 * high.y.abs()).max(1e-30);
    let low = low - margin;
    let high = high + margin;
    let pose = stage.pose();
    let paint = Paint::color(stage.pen.color.flat(1.0));
    let place = |point: DVec2, offset: DVec2| {
        pose.transform_point3((((point - low) / (high - low) * 2.0 - 1.0) * HALF + offset).extend(0.0))
    };
    let line = |points: &[DVec2], width: f32| {
        let points = points.iter().map(|point| place(*point, DVec2::ZERO).truncate().as_vec2()).collect();
        Mark::from(Brush { points, widths: vec![width], paint: paint.clone() })
    };

    let across = ticks(low.x, high.x)
        .map(|x| (x, [DVec2::new(x, low.y), DVec2::new(x, high.y)], DVec2::new(0.0, -1.2), Align::Center));
    let up = ticks(low.y, high.y)
        .map(|y| (y, [DVec2::new(low.x, y), DVec2::new(high.x, y)], DVec2::new(-0.6, 0.0), Align::Right));
    let mut grid = vec![line(&[low.with_y(high.y), low, high.with_y(low.y)], 1.5)];
    let mut numbers = Vec::new();
    for (value, ends, offset, align) in across.chain(up) {
        grid.push(line(&ends, 1.5));
        let pose = DAffine2::from_mat2_translation(
            DMat2::from_mat3(pose.matrix3) * LETTERS,
            place(ends[0], offset * LETTERS).truncate(),
        );
        numbers.push(stage.caption(&show_number(value + 0.0, 9), pose, align, 0.0, span)?);
    }
    let mut marks = [Group::faded(grid, 0.27), Group::faded(numbers, 0.8)].concat();

    let extremes = |stretch: &[DVec2]| {
        let (least, most) = stretch.iter().fold((stretch[0], stretch[0]), |(a, b), &point| {
            (if point.y < a.y { point } else { a }, if point.y > b.y { point } else { b })
        });
        if least.x < most.x { [least, most] } else { [most, least] }
    };
    let mut points: Vec<DVec2> = curve.0.chunks(curve.0.len().div_ceil(MOST_STRETCHES)).flat_map(extremes).collect();
    points.dedup();
    // A plot is revealed from left to right, on axes that are there from the start.
    if stage.pen.reveal < 1.0 {
        let end = low.x + (high.x - low.x) * stage.pen.reveal;
        points.retain(|point| point.x < end);
        points.push(DVec2::new(end, curve.at(end)));
    }
    marks.push(line(&points, 3.0));
    stage.draw_label(marks, 1.0)
}
