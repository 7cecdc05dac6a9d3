//! Tables of one number against another.

use std::sync::Arc;

use flyby_animation::{Curve, Formula, Name, show_number};
use flyby_base::asset::AssetId;
use flyby_base::{Error, Located, Ordered, Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Argument, Film, Layer, Picture, Stage, Thing, Word, all_given};
use flyby_formats::asset::FileDecoder;
use flyby_formats::table;
use flyby_passes::{FLAT_HEIGHT, Made};
use flyby_picture::Raster;
use flyby_render_cpu::{Scene, gather_assets};
use glam::{DVec2, Vec3};

use super::defines;
use super::operations::LayCommand;
use crate::{Command, Home, Interpreter, QueryAnswer};

const MOST_PROFILE_STEPS: usize = 8192;

pub(crate) fn commands() -> Vec<Command> {
    vec![CurveCommand::declaration(), CurveAtCommand::declaration()]
}

fn curve_named(film: &Film, name: Word) -> Result<Arc<Curve>> {
    film.named(&name, "curve", |thing| if let Thing::Curve(curve) = thing { Some(curve.clone()) } else { None })
}

command! {
    struct CurveCommand {
        takes { name: NewName }
        takes_many { x: Number, y: Number }
        option "file" { file: File }
        option "columns" { x_column: NewName, y_column: NewName }
        option "across" { image: Thing, x1: Number, y1: Number, x2: Number, y2: Number }
        option "from" { curve: Thing }
        option "between" { first: Number, last: Number }
        option "resample" { count: Number }
        option "is" { formula: Number }
        option "smooth" { width: Number }
    }
    run("curve", curve)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines a table of y against x, from points, a CSV file, the levels along a line across an image, or \
             another curve. Then, in this order, it is cut to a stretch of x, resampled, computed by a formula, and \
             smoothed over a width. The formula may name x, y and other curves. Draw plots it, and rings take it as \
             their depth.",
        )
        .example("curve wave 0 0  20 0 resample 400 is (* (sin x) (exp (/ x -8)))\ndraw wave")
}

fn curve(interpreter: &mut Interpreter, args: CurveCommand) -> Result<()> {
    let mut curve = source(interpreter, &args)?;
    if let Some([first, last]) = all_given([args.first, args.last]) {
        let from = interpreter.fixed_number(&first)?;
        let to = interpreter.fixed_number(&last)?;
        if from >= to {
            fail!(at first.span, "a stretch goes from a lower x to a higher; swap them, or part them");
        }
        curve = curve.between(from, to);
    }
    if curve.0.len() < 2 {
        fail!("a curve needs two points or more");
    }
    if let Some(count) =
        interpreter.optional_whole(args.count, "the number of points", 2..=limits::CURVE_POINTS as u32)?
    {
        curve = curve.resampled(count as usize);
    }
    interpreter.spend(curve.0.len() / 8)?;
    if let Some(formula) = args.formula.formula {
        curve = computed(interpreter, &curve, formula)?;
    }
    if let Some(width) = interpreter.optional_fixed(args.width)? {
        curve = curve.smoothed(width.abs());
    }
    if !curve.0.iter().all(|point| point.abs().cmplt(DVec2::splat(1e100)).all()) {
        fail!("this curve is too large to compute with; keep it within 1e100");
    }
    interpreter.define(args.name, Thing::Curve(Arc::new(curve)));
    Ok(())
}

fn source(interpreter: &mut Interpreter, args: &CurveCommand) -> Result<Curve> {
    let across = args.image.zip(all_given([args.x1, args.y1, args.x2, args.y2]));
    match (args.x.is_empty(), args.file, across, args.curve) {
        (false, None, None, None) => {
            let mut points = Vec::new();
            for (number, (x, y)) in (1..).zip(args.x.iter().zip(&args.y)) {
                points.push((number, DVec2::new(interpreter.fixed_number(x)?, interpreter.fixed_number(y)?)));
            }
            ordered(points, "points")
        }
        (true, Some(path), None, None) => {
            let file = interpreter.file(path)?;
            let columns: Vec<Word> = args.x_column.into_iter().chain(args.y_column).collect();
            let unusable =
                |error: Error| error.reworded(|cause| format!("{} cannot be used: {cause}", quoted(&file.path)));
            from_table(&file.bytes, &columns).map_err(unusable).at(&path.span)
        }
        (true, None, Some((image, ends)), None) => from_image(interpreter, image, ends),
        (true, None, None, Some(name)) => Ok(Curve::clone(&*curve_named(&interpreter.film, name)?)),
        _ => fail!("a curve has one source: points X Y…, file FILE, across IMAGE X1 Y1 X2 Y2, or from CURVE"),
    }
}

/// Each point comes with the number of the line or the place that it stands at. `what` says which.
fn ordered(mut points: Vec<(u64, DVec2)>, what: &str) -> Result<Curve> {
    points.order_by(|(_, a), (_, b)| a.x.total_cmp(&b.x));
    if let Some([(first, point), (second, _)]) = points.array_windows().find(|[(_, a), (_, b)]| a.x == b.x) {
        fail!("{what} {first} and {second} have the same x, {}; a curve has one y for each", show_number(point.x, 9));
    }
    Ok(Curve(points.into_iter().map(|(_, point)| point).collect()))
}

/// `columns` are headings or numbers. Without any, the table's columns of numbers are taken.
fn from_table(bytes: &[u8], columns: &[Word]) -> Result<Curve> {
    let table = table::read(bytes)?;
    let index_of = |wanted: &Word| {
        let wanted = wanted.text;
        let by_heading = table.headings.iter().position(|heading| heading.to_lowercase() == wanted.to_lowercase());
        let by_number = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let Some(index) = by_heading.or(by_number) else {
            let hint = did_you_mean(wanted, &table.headings, "give its heading, or its number from 1");
            fail!("it has no column {}{hint}", quoted(wanted));
        };
        Ok(index)
    };
    let chosen =
        if columns.is_empty() { table.numeric() } else { columns.iter().map(index_of).collect::<Result<_>>()? };
    let points = match chosen[..] {
        [x, y] => table
            .column(x)?
            .into_iter()
            .zip(table.column(y)?)
            .map(|((line, x), (_, y))| (line, DVec2::new(x, y)))
            .collect(),
        [y] => table.column(y)?.into_iter().zip(0..).map(|((line, y), x)| (line, DVec2::new(x.into(), y))).collect(),
        [] => fail!("it has no column of numbers; save two, x and y, as CSV"),
        _ => fail!("it has more than two columns of numbers; choose two with columns X Y, by heading or by number"),
    };
    ordered(points, "lines")
}

/// An image or a picture as it is at the start of the open shot, in levels. The reference back end paints it, so that
/// the curve is the same everywhere.
fn levels_of(interpreter: &Interpreter, name: Word) -> Result<Arc<Raster>> {
    let film = &*interpreter.film;
    let (width, height) = film.named(&name, "image", |thing| match thing {
        Thing::Image(image) => Some((image.width, image.height)),
        Thing::Picture(picture) => Some((picture.width, picture.height)),
        _ => None,
    })?;
    let lay = LayCommand::declaration().step(vec![name.formula.clone()], &name.span);
    let picture =
        Picture { width, height, globe: false, layers: vec![Layer { steps: vec![Arc::new(lay)], ..Layer::default() }] };
    let shot = &film.shots()[interpreter.shot_index()];
    let passes = film.picture_passes(&picture, &shot.scope(&picture.layers[0], shot.start.into()))?;
    film.cache.get_or_build(&(passes.fingerprint(), width, height), || {
        let file = |id: &AssetId| film.assets.get(id).map(|stored| &*stored.bytes);
        let assets = gather_assets(&passes, &FileDecoder(&file), &film.cache)?;
        let scene = Scene {
            passes: &passes,
            width: width as usize,
            height: height as usize,
            assets,
            cache: &film.cache,
            on_sample: None,
        };
        let mut raster = scene.raster()?;
        raster.levels();
        Ok(raster)
    })
}

/// The curve's x is the distance along the line, in the units of a picture 1080 high.
fn from_image(interpreter: &mut Interpreter, image: Word, ends: [Argument; 4]) -> Result<Curve> {
    let [x1, y1, x2, y2] = ends.map(|number| interpreter.fixed_number(&number));
    let from = DVec2::new(x1?, y1?);
    let to = DVec2::new(x2?, y2?);
    let raster = levels_of(interpreter, image)?;
    interpreter.spend(raster.pixels.len() / 100)?;
    let per_unit = raster.height as f64 / FLAT_HEIGHT;
    let length = from.distance(to);
    if length == 0.0 || !(from.abs().max(to.abs()) * per_unit).cmple(raster.size().as_dvec2() / 2.0 + 0.5).all() {
        fail!("the line must have a length and lie on the image, which is 1080 high with 0 0 in its middle");
    }
    let steps = (length * per_unit).ceil() as u32;
    let point = |step: u32| {
        let share = f64::from(step) / f64::from(steps);
        let levels =
            raster.at(raster.size() / 2.0 + (from.lerp(to, share) * DVec2::new(per_unit, -per_unit)).as_vec2());
        DVec2::new(share * length, (levels.truncate().dot(Vec3::new(0.2126, 0.7152, 0.0722)) * levels.w).into())
    };
    Ok(Curve((0..=steps).map(point).collect()))
}

/// A curve with each y replaced by a formula of x, y and other curves.
fn computed(interpreter: &mut Interpreter, curve: &Curve, formula: &Formula) -> Result<Curve> {
    let mut names = Default::default();
    formula.mentions(&mut names);
    let curve_of = |name: Name| match interpreter.film.things.get(&name) {
        Some(Thing::Curve(other)) => Some((name, other.clone())),
        _ => None,
    };
    let others: Vec<_> = names.into_iter().filter_map(curve_of).collect();
    interpreter.in_shot(interpreter.shot_index(), 0.0, &|scope| {
        let point = |&DVec2 { x, y }| {
            let own = [("x".into(), x.into()), ("y".into(), y.into())];
            scope.locals = others.iter().map(|(name, other)| (name.clone(), other.at(x).into())).chain(own).collect();
            let placed =
                |cause: &str| format!("where x is {} and y is {}, {cause}", show_number(x, 9), show_number(y, 9));
            Ok(DVec2::new(x, scope.number(formula).map_err(|error| error.reworded(placed))?))
        };
        curve.0.iter().map(point).collect::<Result<_>>().map(Curve)
    })
}

command! {
    struct CurveAtCommand {
        takes { curve: Thing }
        may_take { x: Number }
    }
    query("curve-at", curve_at)
        .help("Prints a curve's y at an x, or else all its points.")
        .example("curve ramp 0 0  10 5\ncurve-at ramp 4")
}

fn curve_at(interpreter: &mut Interpreter, args: CurveAtCommand) -> Result<QueryAnswer> {
    let curve = curve_named(&interpreter.film, args.curve)?;
    let Some(x) = args.x.formula else {
        interpreter.spend(curve.0.len() / 8)?;
        let row = |point: &DVec2| QueryAnswer::List(vec![QueryAnswer::number(point.x), QueryAnswer::number(point.y)]);
        return Ok(QueryAnswer::List(curve.0.iter().map(row).collect()));
    };
    Ok(QueryAnswer::number(curve.at(interpreter.number_at_playhead(x)?)))
}

/// A curve as the optical depth of rings.
pub(super) fn profile(stage: &mut Stage, curve: &Curve) -> Result<AssetId> {
    stage.scope.spend_on(curve.0.len() / 4 + MOST_PROFILE_STEPS)?;
    let steps = (4 * curve.0.len()).next_power_of_two().clamp(1024, MOST_PROFILE_STEPS);
    let [first, last] = curve.span();
    let step = (last - first) / steps as f64;
    let fine = if curve.0.len() > steps { &curve.smoothed(step) } else { curve };
    stage.keep(Made::Profile {
        depths: (0..steps).map(|index| fine.at(first + step * (index as f64 + 0.5)).clamp(0.0, 1e6) as f32).collect(),
    })
}
