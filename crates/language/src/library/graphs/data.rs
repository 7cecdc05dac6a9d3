//! The numbers that a step plots, from a table or a curve.

use flyby_animation::{Column, Formula, Name, Table};
use flyby_base::{Located, Result, Span, fail, quoted};
use flyby_film::{Scale, Stage, Thing, Word};
use glam::DVec2;

use super::sampling::GAP;

/// One or more series over the same x.
#[derive(Default)]
pub(super) struct Data {
    /// Each comes with its heading. A row that lacks a value is a gap.
    pub series: Vec<(Name, Vec<DVec2>)>,
    pub x_heading: Name,
    /// The names of x = 1, 2, 3 and on, if the rows have names in place of numbers.
    pub categories: Vec<Name>,
    pub is_date: [bool; 2],
    /// How far its marks reach beyond its points, each way along x and y.
    pub margins: Vec<DVec2>,
    /// It stands on y = 0, which the axes must then hold.
    pub needs_zero: bool,
    /// Its points are apart, and look best clear of the edges.
    pub is_scattered: bool,
    /// It is one labelled series of bars, which stands beside others of its kind.
    pub is_compared: bool,
    /// It was worked out from formulas.
    pub is_computed: bool,
}

/// What axes want to know of the plots after them, before those are drawn.
#[derive(Clone, Copy)]
pub(super) enum Foresight {
    /// Only the numbers that are given outright.
    Data,
    /// The values of formulas too, over this range of x if it is known.
    All(Option<Scale>),
}

impl Data {
    pub fn of(points: Vec<DVec2>) -> Self {
        Self { series: vec![(Name::default(), points)], ..Self::default() }
    }

    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        self.series.iter().flat_map(|(_, points)| points).copied().filter(|point| point.is_finite())
    }
}

pub(super) fn numbers<'a>(table: &'a Table, column: Word) -> Result<&'a [Option<f64>]> {
    table.column(column.text).and_then(|column| table.numbers(column)).at(&column.span)
}

/// A column's heading, with the unit that its cells show.
fn title(column: &Column) -> Name {
    match column.unit.filter(|unit| !column.heading.contains(*unit)) {
        Some(unit) => format!("{} ({unit})", column.heading).trim_start().into(),
        None => column.heading.clone(),
    }
}

/// The columns that are named, of which the first is x. Without any, x is the first column, and all others that have
/// numbers are series, but for those that are `spared`. With `by_name`, even numbers of x only name the rows.
pub(super) fn from_table(table: &Table, names: &[Word], spared: &[Word], by_name: bool, place: &Span) -> Result<Data> {
    let find = |name: &Word| table.column(name.text).at(&name.span);
    let mut columns: Vec<&Column> = names.iter().map(find).collect::<Result<_>>()?;
    if columns.is_empty() {
        let spared: Vec<&Column> = spared.iter().map(find).collect::<Result<_>>()?;
        // A table that a program wrote may start with the numbers of its rows, under no heading.
        let is_index = |first: &Column| {
            first.heading.is_empty()
                && table.columns.len() > 2
                && !table.columns[1].heading.is_empty()
                && first.is_numeric
                && !first.is_date
        };
        let all = &table.columns[usize::from(is_index(&table.columns[0]))..];
        let is_series = |column: &&Column| {
            column.is_numeric && !column.is_date && !spared.iter().any(|other| std::ptr::eq(*other, *column))
        };
        columns = all[..1].iter().chain(all[1..].iter().filter(is_series)).collect();
    }
    if columns.len() == 1 && !columns[0].is_numeric {
        fail!(at place, "{} has no column of numbers to plot; check how it was saved", quoted(&table.path));
    }
    // A column that stands alone is plotted against the numbers of its rows.
    let x = (columns.len() > 1).then(|| columns.remove(0));
    let named = x.filter(|x| by_name || !x.is_numeric);
    let xs: Vec<Option<f64>> = match x.filter(|_| named.is_none()) {
        Some(x) => table.numbers(x).at(place)?.to_vec(),
        None => (1..=table.rows()).map(|row| Some(row as f64)).collect(),
    };
    let series = |column: &&Column| {
        let point = |(x, y): (&Option<f64>, &Option<f64>)| x.zip(*y).map_or(GAP, DVec2::from);
        Ok((title(column), xs.iter().zip(table.numbers(column).at(place)?).map(point).collect()))
    };
    Ok(Data {
        series: columns.iter().map(series).collect::<Result<_>>()?,
        x_heading: x.map(title).unwrap_or_default(),
        categories: named.map(|x| x.cells.clone()).unwrap_or_default(),
        is_date: [x.is_some_and(|x| x.is_date) && named.is_none(), columns[0].is_date],
        ..Data::default()
    })
}

/// The data that a bare word names, if it is a table or a curve.
pub(super) fn named(stage: &mut Stage, source: &Formula, columns: &[Word], spared: &[Word]) -> Result<Option<Data>> {
    let film = stage.film;
    let data = match source.symbol().or(source.word()).and_then(|name| film.things.get(name)) {
        Some(Thing::Table(table)) => from_table(table, columns, spared, false, &source.span)?,
        _ if let Some(column) = columns.iter().chain(spared).next() => {
            fail!(at column.span, "columns belong to a table, and {} is none; bring one in with use", quoted(source.span.text()))
        }
        Some(Thing::Curve(curve)) => Data::of(curve.0.clone()),
        _ => return Ok(None),
    };
    stage.scope.spend_on(data.series.iter().map(|(_, points)| points.len() / 4).sum())?;
    Ok(Some(data))
}
