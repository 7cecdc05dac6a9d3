//! Scattered points, with their error bars.

use flyby_base::{Result, fail, limits};
use flyby_drawing::{Stroke, Style};
use flyby_film::{Call, Series, Stage, Swatch, Word};
use glam::DVec2;

use super::data::{self, Data, Foresight};
use super::sampling::clipped;
use super::{axes_of, paint_of};
use crate::library::captions::Caption;
use crate::library::solids::length;
use crate::{Command, Declared};

const MOST_POINTS: usize = 100_000;
/// More points than this are staggered in this many lots.
const MOST_PIECES: usize = 400;

pub(super) fn commands() -> Vec<Command> {
    vec![ScatterCommand::declaration()]
}

command! {
    struct ScatterCommand {
        may_take { source: Thing }
        list "points" { point_x: Number, point_y: Number }
        list "columns" { column: NewName }
        option "errors" { errors: NewName }
        option "x-errors" { x_errors: NewName }
        option "radius" { radius: Number = 8.0 }
        option "label" { label: Text }
        option "color" { color: Color }
        with { naming: Naming }
    }
    step("scatter", scatter)
        .plotted()
        .help(
            "Draws dots on the last axes: from a table as for plot, from a curve, or at some points. Errors and x-errors \
             each name a column that has how far a point's bar reaches on either side.",
        )
        .example("use \"trials.csv\" as trials\naxes\nscatter trials columns length period errors error")
}

impl ScatterCommand<'_> {
    fn data(&self, stage: &mut Stage) -> Result<Data> {
        let spared: Vec<Word> = self.x_errors.into_iter().chain(self.errors).collect();
        let mut data = match (self.source, self.point_x.is_empty()) {
            (Some(source), true) => match data::named(stage, &source, &self.column, &spared)? {
                Some(data) => data,
                None => return stage.film.table(&source).map(|_| Data::default()),
            },
            (None, false) if spared.is_empty() && self.column.is_empty() => Data::of(
                stage.numbers(&self.point_x)?.into_iter().zip(stage.numbers(&self.point_y)?).map(DVec2::from).collect(),
            ),
            _ => fail!("scatter takes a table with its columns, a curve, or points X Y…"),
        };
        if let Some(source) = self.source.filter(|_| !spared.is_empty()) {
            let table = stage.film.table(&source)?;
            let [across, up] = [self.x_errors, self.errors]
                .map(|column| column.map(|column| data::numbers(&table, column)).transpose());
            let columns = [across?, up?];
            let margin = |row: usize| {
                DVec2::from(columns.map(|column| column.and_then(|column| column[row]).unwrap_or(0.0).abs()))
            };
            data.margins = (0..table.rows()).map(margin).collect();
        }
        if data.points().count() > MOST_POINTS {
            fail!("scatter draws at most {MOST_POINTS} points; thin them out");
        }
        Ok(Data { is_scattered: true, ..data })
    }
}

pub(super) fn foreseen(stage: &mut Stage, call: &Call, _: Foresight) -> Result<Option<Data>> {
    ScatterCommand::of(call).map(|args| args.data(stage)).transpose()
}

fn scatter(stage: &mut Stage, args: ScatterCommand) -> Result<()> {
    let axes = axes_of(stage)?;
    let data = args.data(stage)?;
    let radius = length(stage, args.radius)?;
    let reveal = std::mem::replace(&mut stage.pen.reveal, 1.0);
    let is_alone = data.series.len() == 1;
    for (heading, points) in &data.series {
        let style =
            Style { line: paint_of(stage, &axes, args.color, is_alone)?, width: 2.0 * radius, ..Style::default() };
        let thin = Style { width: 2.5, ..style };
        let marks = |(row, point): (usize, &DVec2)| {
            // Drawn on, each dot swells in its turn.
            let grown = ((reveal * 1.15 - row as f64 / points.len() as f64) / 0.15).clamp(0.0, 1.0);
            let mut strokes = clipped(&axes, &[*point], Style { width: style.width * grown, ..style });
            let margin =
                data.margins.get(row).filter(|_| !strokes.is_empty()).map_or(DVec2::ZERO, |margin| *margin * grown);
            for axis in (0..2).filter(|&axis| margin[axis] > 0.0) {
                for bar in clipped(&axes, &[-1.0, 1.0].map(|side| point + DVec2::AXES[axis] * margin * side), thin) {
                    let across = DVec2::AXES[1 - axis] * 0.9 * radius.max(6.0) * grown;
                    let cap = |end: &glam::DVec4| {
                        Stroke::through([-across, across].map(|step| DVec2::new(end.x, end.y) + step), false, thin)
                    };
                    strokes.extend(bar.points.iter().map(cap));
                    strokes.push(bar);
                }
            }
            strokes
        };
        let rows: Vec<(usize, &DVec2)> = points.iter().enumerate().collect();
        let lot = if stage.parting().is_some() { rows.len().div_ceil(MOST_PIECES).max(1) } else { limits::STROKES / 8 };
        for rows in rows.chunks(lot) {
            let strokes: Vec<Stroke> = rows.iter().copied().flat_map(marks).collect();
            stage.piece(&mut |stage| stage.draw_in_pen_space(strokes.clone()))?;
        }
        let label = Caption::given(stage, args.label)?.filter(|_| is_alone).unwrap_or(Caption::plain(&**heading));
        let series = Series {
            axes: axes.id,
            label: label.text,
            is_styled: label.is_styled,
            swatch: Swatch::Dot,
            style,
            points: points.clone(),
            formula: None,
        };
        stage.note_series(args.naming.map(|name| name.text), series);
    }
    stage.pen.reveal = reveal;
    Ok(())
}
