//! Bar charts.

use flyby_animation::{Law, Name};
use flyby_base::{Result, fail};
use flyby_drawing::Style;
use flyby_film::{Call, Series, Stage, Swatch};
use glam::DVec2;

use super::data::{self, Data, Foresight};
use super::sampling::clipped_area;
use super::{axes_of, paint_of, ticks};
use crate::library::captions::{Caption, Captions};
use crate::library::fonts::{spelt, text_size};
use crate::{Command, Declared};

const MOST_BARS: usize = 2000;
/// The share of its place that a bar or a cluster of bars takes.
const WIDTH: f64 = 0.72;

pub(super) fn commands() -> Vec<Command> {
    vec![BarsCommand::declaration()]
}

command! {
    struct BarsCommand {
        may_take { table: Thing }
        list "columns" { column: NewName }
        list "values" { value: Number }
        list "names" { name: Text }
        flag "stacked" { stacked: Flag }
        flag "numbered" { numbered: Flag }
        option "text-size" { text_size: Number = 28.0 }
        option "label" { label: Text }
        option "color" { color: Color }
        with { naming: Naming }
    }
    step("bars", bars)
        .plotted()
        .rises()
        .help(
            "Draws bars on the last axes, at x = 1, 2, 3 and on. A table's first column names them and the others give \
             their heights, unless columns chooses; those stand side by side, or stacked. Without a table they have values, \
             which may be symbols, and names. Lines of bars that have labels stand side by side too. Numbered writes each value on its bar. Drawn on or grown, they rise in turn.",
        )
        .example("axes\nbars values 3 5 2 names \"Red\" \"Green\" \"Blue\" numbered as votes\nappear votes by draw")
}

impl BarsCommand<'_> {
    fn data(&self, stage: &mut Stage) -> Result<Data> {
        let mut data = match (self.table, self.value.is_empty()) {
            (Some(table), true) if self.name.is_empty() => {
                data::from_table(&*stage.film.table(&table)?, &self.column, &[], true, &table.span)?
            }
            (None, false) if self.column.is_empty() && [0, self.value.len()].contains(&self.name.len()) => {
                let points = (1..)
                    .zip(stage.numbers(&self.value)?)
                    .map(|(place, value): (u32, f64)| DVec2::new(place.into(), value));
                let names = self.name.iter().map(|name| spelt(stage, *name).map(Name::from)).collect::<Result<_>>()?;
                Data { categories: names, ..Data::of(points.collect()) }
            }
            _ => fail!("bars takes a table with its columns, or else values, with a name for each or for none"),
        };
        let count = data.series[0].1.len();
        if count * data.series.len() > MOST_BARS {
            fail!("a chart has at most {MOST_BARS} bars; draw so many values with plot");
        }
        if data.categories.is_empty() {
            data.categories = (1..=count).map(|place| place.to_string().into()).collect();
        }
        Ok(Data { needs_zero: true, is_compared: self.label.is_given() && data.series.len() == 1, ..data })
    }

    /// Where each bar of each series starts and ends along y. Stacked bars that are negative hang below the others.
    fn spans(&self, data: &Data) -> Vec<Vec<Option<[f64; 2]>>> {
        let mut reached = vec![[0.0; 2]; data.categories.len()];
        let mut span = |(row, point): (usize, &DVec2)| {
            let base = &mut reached[row][usize::from(point.y < 0.0)];
            let span = point.is_finite().then_some([*base, *base + point.y]);
            *base += if self.stacked.is_some() && point.is_finite() { point.y } else { 0.0 };
            span
        };
        data.series.iter().map(|(_, points)| points.iter().enumerate().map(&mut span).collect()).collect()
    }
}

pub(super) fn foreseen(stage: &mut Stage, call: &Call, _: Foresight) -> Result<Option<Data>> {
    let Some(args) = BarsCommand::of(call) else { return Ok(None) };
    let mut data = args.data(stage)?;
    let spans = args.spans(&data);
    // Numbers need room above the bars.
    let headroom = if args.numbered.is_some() && args.stacked.is_none() { 1.06 } else { 1.0 };
    for ((_, points), spans) in data.series.iter_mut().zip(spans) {
        let top = |(place, span): (u32, Option<[f64; 2]>)| {
            DVec2::new(place.into(), span.map_or(0.0, |[_, top]| top * headroom))
        };
        *points = (1..).zip(spans).map(top).collect();
    }
    Ok(Some(data))
}

fn bars(stage: &mut Stage, args: BarsCommand) -> Result<()> {
    let axes = axes_of(stage)?;
    let data = args.data(stage)?;
    let spans = args.spans(&data);
    let is_stacked = args.stacked.is_some();
    let is_alone = data.series.len() == 1;
    let earlier = stage.series_on(&axes).iter().filter(|(series, _)| series.swatch == Swatch::Block).count();
    let (first, places) = match data.is_compared && earlier < axes.compared {
        true => (earlier, axes.compared),
        false => (0, if is_stacked { 1 } else { data.series.len() }),
    };
    let width = WIDTH / places as f64;
    if !(1..=data.categories.len()).any(|place| (0.0..=1.0).contains(&axes.scales[0].share(place as f64))) {
        stage.warn(
            "these bars stand at x = 1, 2, 3 and on, outside their axes; leave out the range of x".into(),
            &args.call.span,
        );
    }
    let mut styles = Vec::new();
    for ((heading, _), spans) in data.series.iter().zip(&spans) {
        let style = Style::filled(paint_of(stage, &axes, args.color, is_alone)?);
        let label = Caption::given(stage, args.label)?.filter(|_| is_alone).unwrap_or(Caption::plain(&**heading));
        // A legend keeps clear of these points.
        let along = |(place, [base, top]): (u32, [f64; 2])| {
            (0..60).map(move |step| {
                DVec2::new(
                    f64::from(place) + WIDTH * (f64::from(step % 3) - 1.0) / 2.0,
                    base + (top - base) * f64::from(step / 3 + 1) / 20.0,
                )
            })
        };
        let points = (1..).zip(spans).filter_map(|(place, span)| Some((place, (*span)?))).flat_map(along).collect();
        let series = Series {
            axes: axes.id,
            label: label.text,
            is_styled: label.is_styled,
            swatch: Swatch::Block,
            style,
            points,
            formula: None,
        };
        stage.note_series(args.naming.map(|name| name.text), series);
        styles.push(style);
    }
    let largest = data.points().map(|point| point.y.abs()).fold(0.0, f64::max);
    let most_decimals = if args.value.iter().all(|value| value.is_constant()) { 3.0 } else { 1.0 };
    let decimals = data.points().map(|point| ticks::decimals_of(point.y)).max().unwrap_or(0);
    let decimals = if most_decimals < 2.0 { usize::MAX } else { decimals }
        .min((most_decimals - libm::log10(largest.max(1e-6)).floor()).max(0.0) as usize);
    let room = axes.place(DVec2::new(1.0 + width, 1.0)).distance(axes.place(DVec2::ONE));
    let digits = ticks::fixed(largest, decimals, largest >= 1e4).chars().count() as f64;
    let em = text_size(stage, args.text_size)?.min(room / (0.62 * digits));
    let rows = data.categories.len();
    let draw_row = |stage: &mut Stage, row: usize, risen: f64| {
        let mut strokes = Vec::new();
        let mut captions = Captions::default();
        for (index, (spans, style)) in spans.iter().zip(&styles).enumerate() {
            let Some([base, top]) = spans[row] else { continue };
            let left = row as f64 + 1.0 - WIDTH / 2.0 + width * (first + if is_stacked { 0 } else { index }) as f64;
            let scale = axes.scales[1];
            let floor = scale.share(0.0).clamp(0.0, 1.0);
            let [low, high] =
                [base, top].map(|y| scale.value(floor + (scale.share(y).clamp(0.0, 1.0) - floor) * risen));
            let [left, right] = [0.03, 0.97].map(|share| left + width * share);
            let corners = [(left, low), (right, low), (right, high), (left, high)].map(DVec2::from);
            strokes.extend(clipped_area(&axes, corners.into_iter(), *style));
            let [foot, head] = [low, high].map(|y| axes.place(DVec2::new(left.midpoint(right), y)));
            if args.numbered.is_some() && risen > 0.0 && (!is_stacked || foot.distance(head) > 1.2 * em) {
                let setting = Caption::plain(ticks::fixed((top - base) * risen, decimals, largest >= 1e4)).set(
                    stage,
                    f64::INFINITY,
                    &args.call.span,
                )?;
                let way = if is_stacked { DVec2::ZERO } else { DVec2::Y * 1.0_f64.copysign(top) };
                captions.add(setting, em, if is_stacked { foot.midpoint(head) } else { head + way * 0.45 * em }, way);
            }
        }
        stage.draw_in_pen_space(strokes)?;
        captions.draw(stage, (3.0 * risen).min(1.0))
    };
    let reveal = stage.pen.reveal;
    for row in 0..rows {
        let is_staggered = stage.parting().is_some();
        stage.piece(&mut |stage| {
            let own = std::mem::replace(&mut stage.pen.reveal, 1.0);
            let lag = if is_staggered || rows == 1 { 0.0 } else { 0.5 };
            let share = ((own - lag * row as f64 / (rows - 1).max(1) as f64) / (1.0 - lag)).clamp(0.0, 1.0);
            draw_row(stage, row, if is_staggered { share } else { Law::Decelerate.progress(share) })?;
            stage.pen.reveal = own;
            Ok(())
        })?;
    }
    stage.pen.reveal = reveal;
    Ok(())
}
