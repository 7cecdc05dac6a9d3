//! Tables of one number against another.

use std::sync::Arc;

use flyby_animation::{Curve, Formula, Value, show_number};
use flyby_base::asset::AssetId;
use flyby_base::{Located, Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Arguments, Film, Layer, Picture, Stage, Step, Thing};
use flyby_formats::asset::FileDecoder;
use flyby_formats::table;
use flyby_passes::{FLAT_HEIGHT, Made};
use flyby_picture::Raster;
use glam::{DVec2, Vec3};

use super::molecules::{NEW, defining};
use crate::declare::{Action, Command, Type, number, parameter};
use crate::{Answer, Session};

const MOST_PROFILE_STEPS: usize = 8192;

pub fn commands() -> Vec<Command> {
    vec![
        defining(Command::new("curve", Action::Run(curve)))
            .takes(&[NEW])
            .takes_many(&[number("x"), number("y")])
            .option("file", &[parameter("file", Type::File)])
            .option("columns", &[parameter("x-column", Type::NewName), parameter("y-column", Type::NewName)])
            .option("across", &[parameter("image", Type::Thing), number("x1"), number("y1"), number("x2"), number("y2")])
            .option("from", &[parameter("curve", Type::Thing)])
            .option("between", &[number("first"), number("last")])
            .option("resample", &[number("count")])
            .option("is", &[number("formula")])
            .option("smooth", &[number("width")])
            .help(
                "Defines a table of y against x, from points, a CSV file, the levels along a line across an image, or another curve. \
                 Then, in this order, it is cut to a stretch of x, resampled, computed by a formula, and smoothed over a width. The \
                 formula may name x, y and other curves. Draw plots it, and rings take it as their depth.",
            )
            .example("curve wave 0 0  20 0 resample 400 is (* (sin x) (exp (/ x -8)))\ndraw wave"),
        Command::new("curve-at", Action::Query(curve_at))
            .takes(&[parameter("curve", Type::Thing)])
            .may_take(&[number("x")])
            .help("Prints a curve's y at an x, or else all its points.")
            .example("curve ramp 0 0  10 5\ncurve-at ramp 4"),
    ]
}

fn named(film: &Film, name: &Formula) -> Result<Arc<Curve>> {
    film.named(name, "curve", |thing| if let Thing::Curve(it) = thing { Some(it.clone()) } else { None })
}

/// `points` come with the lines or the places that they stand at.
fn ordered(mut points: Vec<(u64, DVec2)>, what: &str) -> Result<Curve> {
    points.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
    if let Some([a, b]) = points.array_windows().find(|[a, b]| a.1.x == b.1.x) {
        fail!("{what} {} and {} have the same x, {}; a curve has one y for each", a.0, b.0, show_number(a.1.x, 9));
    }
    Ok(Curve(points.into_iter().map(|it| it.1).collect()))
}

fn from_table(bytes: &[u8], arguments: &Arguments) -> Result<Curve> {
    let table = table::read(bytes)?;
    let column = |wanted: &str| {
        let by_name = table.headings.iter().position(|it| it.to_lowercase() == wanted.to_lowercase());
        let Some(index) = by_name.or(wanted.parse::<usize>().ok().and_then(|it| it.checked_sub(1))) else {
            fail!(
                "it has no column {}{}",
                quoted(wanted),
                did_you_mean(wanted, &table.headings, "give its heading, or its number from 1")
            );
        };
        Ok(index)
    };
    let chosen = ["x-column", "y-column"]
        .iter()
        .filter_map(|field| arguments.word(field))
        .map(|it| column(it))
        .collect::<Result<Vec<_>>>()?;
    let points = match (if chosen.is_empty() { table.numeric() } else { chosen })[..] {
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

/// An image or a picture as it is at the start of the open shot, in levels.
fn levels_of(session: &Session, arguments: &Arguments) -> Result<Arc<Raster>> {
    let film = &session.film;
    let (width, height) = film.named(&arguments["image"], "image", |thing| match thing {
        Thing::Image(it) => Some((it.width, it.height)),
        Thing::Picture(it) => Some((it.width, it.height)),
        _ => None,
    })?;
    let lay = Step { command: "lay", arguments: arguments.clone(), body: Vec::new(), apply: super::operations::lay };
    let picture =
        Picture { width, height, globe: false, layers: vec![Layer { steps: vec![Arc::new(lay)], ..Layer::default() }] };
    let shot = &film.shots()[film.cursor.shot.unwrap_or(0)];
    let passes = film.picture_passes(&picture, &shot.scope(&picture.layers[0], shot.start.into()))?;
    film.cache.get_or_build(&(&passes, width, height), || {
        let file = |id: &AssetId| film.assets.get(id).map(|stored| &*stored.bytes);
        let assets = flyby_render_cpu::gather_assets(&passes, &FileDecoder(&file), &film.cache)?;
        let scene = flyby_render_cpu::Scene {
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

/// x is the distance along the line, in the units of a picture 1080 high.
fn from_image(session: &mut Session, arguments: &Arguments) -> Result<Curve> {
    let [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map(|field| session.fixed(&arguments[field]));
    let (from, to, raster) = (DVec2::new(x1?, y1?), DVec2::new(x2?, y2?), levels_of(session, arguments)?);
    session.spend(raster.pixels.len() / 100)?;
    let (per_unit, length) = (raster.height as f64 / FLAT_HEIGHT, from.distance(to));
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

fn source(session: &mut Session, arguments: &Arguments) -> Result<Curve> {
    match ["x", "file", "image", "curve"].map(|field| arguments.get(field)) {
        [Some(_), None, None, None] => {
            let mut point = |(x, y)| Result::Ok(DVec2::new(session.fixed(x)?, session.fixed(y)?));
            ordered(
                (1..)
                    .zip(arguments.all("x").zip(arguments.all("y")))
                    .map(|(place, it)| Ok((place, point(it)?)))
                    .collect::<Result<_>>()?,
                "points",
            )
        }
        [None, Some(name), None, None] => {
            let file = session.file(name)?;
            from_table(&file.bytes, arguments)
                .map_err(|error| error.reworded(|it| format!("{} cannot be used: {it}", quoted(&file.path))))
                .at(&name.span)
        }
        [None, None, Some(_), None] => from_image(session, arguments),
        [None, None, None, Some(name)] => Ok(Curve::clone(&*named(&session.film, name)?)),
        _ => fail!("a curve has one source: points X Y…, file FILE, across IMAGE X1 Y1 X2 Y2, or from CURVE"),
    }
}

fn computed(session: &mut Session, curve: &Curve, formula: &Formula) -> Result<Curve> {
    let mut names = Default::default();
    formula.mentions(&mut names);
    let others: Vec<_> = names
        .into_iter()
        .filter_map(|name| {
            if let Some(Thing::Curve(it)) = session.film.things.get(&name) { Some((name, it.clone())) } else { None }
        })
        .collect();
    session.in_shot(session.film.cursor.shot.unwrap_or(0), 0.0, |scope| {
        let point = |&DVec2 { x, y }| {
            let own = [("x".into(), x.into()), ("y".into(), y.into())];
            scope.locals = others.iter().map(|(name, other)| (name.clone(), other.at(x).into())).chain(own).collect();
            let y = scope.number(formula).map_err(|error| {
                error.reworded(|it| format!("where x is {} and y is {}, {it}", show_number(x, 9), show_number(y, 9)))
            });
            Ok(DVec2::new(x, y?))
        };
        curve.0.iter().map(point).collect::<Result<_>>().map(Curve)
    })
}

fn curve(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let mut curve = source(session, arguments)?;
    if let Some((first, last)) = arguments.get("first").zip(arguments.get("last")) {
        let (from, to) = (session.fixed(first)?, session.fixed(last)?);
        if from >= to {
            fail!(at first.span, "a stretch goes from a lower x to a higher; swap them, or part them");
        }
        curve = curve.between(from, to);
    }
    if curve.0.len() < 2 {
        fail!("a curve needs two points or more");
    }
    if let Some(count) = arguments.get("count") {
        curve =
            curve.resampled(session.whole(count, "the number of points", 2..=limits::CURVE_POINTS as u32)? as usize);
    }
    session.spend(curve.0.len() / 8)?;
    if let Some(formula) = arguments.get("formula") {
        curve = computed(session, &curve, formula)?;
    }
    if let Some(width) = arguments.get("width") {
        curve = curve.smoothed(session.fixed(width)?.abs());
    }
    if !curve.0.iter().all(|it| it.abs().cmplt(DVec2::splat(1e100)).all()) {
        fail!("this curve is too large to compute with; keep it within 1e100");
    }
    session.film.things.insert(arguments.name("name").clone(), Thing::Curve(Arc::new(curve)));
    Ok(())
}

fn curve_at(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let (curve, number) = (named(&session.film, &arguments["curve"])?, |it| Answer::Value(Value::Number(it)));
    let Some(x) = arguments.get("x") else {
        session.spend(curve.0.len() / 8)?;
        return Ok(Answer::List(curve.0.iter().map(|it| Answer::List(vec![number(it.x), number(it.y)])).collect()));
    };
    Ok(number(curve.at(session.at_frame(session.playhead, |scope| scope.number(x))?)))
}

/// A curve as the optical depth of rings.
pub(super) fn profile(stage: &mut Stage, curve: &Curve) -> Result<AssetId> {
    stage.scope.spend_on(curve.0.len() / 4 + MOST_PROFILE_STEPS)?;
    let (steps, [first, last]) =
        ((4 * curve.0.len()).next_power_of_two().clamp(1024, MOST_PROFILE_STEPS), curve.span());
    let step = (last - first) / steps as f64;
    let fine = if curve.0.len() > steps { &curve.smoothed(step) } else { curve };
    stage.keep(Made::Profile {
        depths: (0..steps).map(|index| fine.at(first + step * (index as f64 + 0.5)).clamp(0.0, 1e6) as f32).collect(),
    })
}
