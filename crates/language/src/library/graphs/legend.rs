//! The legend of a graph.

use flyby_base::Result;
use flyby_drawing::{Stroke, Style, outlines};
use flyby_film::{Stage, Swatch, all_given};
use glam::DVec2;

use super::axes_of;
use crate::Command;
use crate::library::captions::{Caption, Captions};
use crate::library::fonts::text_size;

pub(super) fn commands() -> Vec<Command> {
    vec![LegendCommand::declaration()]
}

command! {
    struct LegendCommand {
        option "at" { x: Number, y: Number }
        option "size" { size: Number = 28.0 }
        with { naming: Naming }
    }
    step("legend", legend)
        .plotted()
        .help(
            "Lists what has been plotted above it, by labels or headings. It takes the emptiest corner of the axes, or is \
             centred on X Y in the layer's units. Each entry comes and goes with its plot.",
        )
        .example("axes x 0 6\nplot (sin x) label \"$\\sin x$\"\nplot (cos x) label \"$\\cos x$\"\nlegend")
}

fn legend(stage: &mut Stage, args: LegendCommand) -> Result<()> {
    let axes = axes_of(stage)?;
    let em = text_size(stage, args.size)?;
    let all = stage.series_on(&axes);
    let mut entries = Vec::new();
    for (series, presence) in all.iter().filter(|(series, _)| !series.label.is_empty()) {
        let caption = Caption { text: series.label.clone(), is_styled: series.is_styled };
        entries.push((series, *presence, caption.set(stage, f64::INFINITY, &args.call.span)?));
    }
    if entries.is_empty() {
        stage.warn("this legend is empty; give a label to the plots above it".into(), &args.call.span);
    }
    let widest = entries.iter().map(|(.., setting)| setting.max.x - setting.min.x).fold(0.0, f64::max);
    let size = DVec2::new(2.0 + widest, 1.5 * entries.len() as f64) * em;
    let centre = match all_given([args.x, args.y]) {
        Some(place) => stage.flat_point(place)?,
        None => {
            let centre_in = |corner: DVec2| axes.placing.transform_point2(corner) + (0.5 - corner) * (size + 1.6 * em);
            let covered = |centre: &DVec2| {
                // The corners of a line may be far apart, so the ways between them count too.
                let lines = all.iter().flat_map(|(series, _)| {
                    series
                        .points
                        .array_windows()
                        .map(move |[a, b]| if series.swatch == Swatch::Line { [*a, *b] } else { [*b; 2] })
                });
                let points = lines.map(|ends| ends.map(|end| axes.place(end))).flat_map(|[a, b]| {
                    let steps = (a.distance(b) / em).ceil().clamp(1.0, 100.0) as u32;
                    (1..=steps).map(move |step| a.lerp(b, f64::from(step) / f64::from(steps)))
                });
                points.filter(|point| (*point - *centre).abs().cmplt(size / 2.0 + 0.4 * em).all()).count()
            };
            let places = [DVec2::ONE, DVec2::Y, DVec2::X, DVec2::ZERO, DVec2::new(0.5, 1.0)].map(centre_in);
            places.into_iter().min_by_key(covered).unwrap_or_default()
        }
    };
    let opacity = stage.pen.opacity;
    for (row, (series, presence, setting)) in (0u32..).zip(entries) {
        let left = centre + DVec2::new(-size.x / 2.0, size.y / 2.0 - (f64::from(row) + 0.5) * 1.5 * em);
        let middle = left + DVec2::X * 0.75 * em;
        let swatch = match series.swatch {
            Swatch::Line => Stroke::through([left, left + DVec2::X * 1.5 * em], false, series.style),
            Swatch::Dot => {
                Stroke::through([middle], false, Style { width: series.style.width.min(em), ..series.style })
            }
            Swatch::Block => {
                Stroke::through(outlines::rectangle(middle, DVec2::splat(0.85 * em), 0.0), true, series.style)
            }
        };
        stage.pen.opacity = opacity * presence;
        stage.draw_in_pen_space(vec![swatch])?;
        let mut captions = Captions::default();
        captions.add(setting, em, left + DVec2::X * 2.0 * em, DVec2::X);
        captions.draw(stage, 1.0)?;
    }
    Ok(())
}
