//! Off-screen pictures.

use std::mem::replace;
use std::sync::Arc;

use flyby_base::{Result, fail, limits};
use flyby_film::{Arguments, Layer, Picture, Thing};

use crate::Session;
use crate::declare::{Action, Command, Type, number, parameter};
use crate::session::Body;

pub fn commands() -> Vec<Command> {
    vec![
        super::molecules::defining(Command::new("picture", Action::Block(picture)))
            .takes(&[parameter("name", Type::NewName)])
            .takes(&[number("width"), number("height")])
            .option("globe", &[])
            .help(
                "Defines an image of so many pixels by the lines up to end, for use as a texture, bump, matte or terrain, or to draw. \
                 It starts clear, as a flat layer 1080 units high. With globe it is the map of a sphere.",
            )
            .example("picture sign 512 256\n  flood navy\n  text \"Flyby\" size 500\nend\ncamera 2 1 4\ntexture sign\nbox 2 1 1"),
        super::molecules::defining(Command::new("paint", Action::Block(paint))).takes(&[parameter("name", Type::Thing)])
            .help("Goes on with a picture. At the console, its lines join that picture's own.")
            .example("picture sign 256 256\n  flood navy\nend\npaint sign\n  brush 60  -300 -300  300 300\nend\ndraw sign"),
    ]
}

/// The block's layers stand in for the shot's while it runs, so that its keys and symbols are the shot's.
fn fill(session: &mut Session, arguments: &Arguments, body: Body, mut picture: Picture) -> Result<()> {
    if session.is_collecting() {
        fail!("a picture cannot be defined inside this block; move it before the block's start");
    }
    let cursor = replace(&mut session.film.cursor.layer, picture.layers.len() - 1);
    let (layers, clip_end) =
        (replace(&mut session.film.open_shot().layers, picture.layers), session.film.open_shot().clip_end);
    let (marks, outer) =
        (session.marks.len(), (replace(&mut session.apart, true), replace(&mut session.in_picture, true)));
    let result = session.run_body(body, &[], true);
    picture.layers = replace(&mut session.film.open_shot().layers, layers);
    (session.film.cursor.layer, session.film.open_shot().clip_end, (session.apart, session.in_picture)) =
        (cursor, clip_end, outer);
    session.marks.truncate(marks);
    result?;
    session.film.things.insert(arguments.name("name").clone(), Thing::Picture(Arc::new(picture)));
    Ok(())
}

fn picture(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let (width, height) = (
        session.whole(&arguments["width"], "the width", 1..=limits::SIDE)?,
        session.whole(&arguments["height"], "the height", 1..=limits::SIDE)?,
    );
    if !limits::holds_picture(width, height) {
        fail!(at arguments["width"].span, "a picture has at most {} pixels, as 4096 by 4096 has; make it smaller", limits::PICTURE_PIXELS);
    }
    fill(
        session,
        arguments,
        body,
        Picture { width, height, globe: arguments.get("globe").is_some(), layers: vec![Layer::default()] },
    )
}

fn paint(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let picture = Picture::clone(&*session.film.picture(&arguments["name"])?);
    session.spend(picture.layers.iter().map(|layer| layer.steps.len()).sum::<usize>() / 64)?;
    fill(session, arguments, body, picture)
}
