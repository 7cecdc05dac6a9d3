//! Off-screen pictures.

use std::mem::replace;
use std::sync::Arc;

use flyby_base::{Result, fail, limits};
use flyby_film::{Layer, Picture, Thing, Word};

use super::defines;
use crate::interpreter::Block;
use crate::{BlockBody, Command, Entering, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![PictureCommand::declaration(), PaintCommand::declaration()]
}

/// The block's layers stand in for the shot's while it runs, so that its keys and symbols are the shot's.
pub(super) fn filled(
    interpreter: &mut Interpreter,
    body: BlockBody,
    mut picture: Picture,
    nested: bool,
) -> Result<Picture> {
    if interpreter.blocks.is_collecting() {
        fail!("a picture or a pane cannot stand inside this block; move it before the block's start");
    }
    let layer = replace(&mut interpreter.position.place.layer, picture.layers.len() - 1);
    let layers = replace(&mut interpreter.open_shot().layers, picture.layers);
    let clip_end = interpreter.open_shot().clip_end;
    let marks = interpreter.marks.len();
    let result = interpreter.inside(Block::Picture, |interpreter| interpreter.run_body(body, &[], nested));
    picture.layers = replace(&mut interpreter.open_shot().layers, layers);
    interpreter.position.place.layer = layer;
    interpreter.open_shot().clip_end = clip_end;
    interpreter.marks.truncate(marks);
    result.map(|()| picture)
}

fn fill(interpreter: &mut Interpreter, name: Word, body: BlockBody, picture: Picture) -> Result<()> {
    let picture = filled(interpreter, body, picture, true)?;
    interpreter.define(name, Thing::Picture(Arc::new(picture)));
    Ok(())
}

command! {
    struct PictureCommand {
        takes { name: NewName }
        takes { width: Number, height: Number }
        flag "globe" { globe: Flag }
    }
    block("picture", picture)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .entered(Entering::AsFile("pictures"))
        .help(
            "Defines an image of so many pixels by the lines up to end, for use as a texture, bump, matte or \
             terrain, or to draw. It starts clear, as a flat layer 1080 units high. With globe it is the map of a \
             sphere.",
        )
        .example(
            "picture sign 512 256\n  flood navy\n  text \"Flyby\" size 500\nend\ncamera 2 1 4\ntexture sign\nbox 2 1 \
             1",
        )
}

fn picture(interpreter: &mut Interpreter, args: PictureCommand, body: BlockBody) -> Result<()> {
    let width = interpreter.whole(&args.width, "the width", 1..=limits::SIDE)?;
    let height = interpreter.whole(&args.height, "the height", 1..=limits::SIDE)?;
    if !limits::holds_picture(width, height) {
        fail!(at args.width.span, "a picture has at most {} pixels, as 4096 by 4096 has; make it smaller", limits::PICTURE_PIXELS);
    }
    let layers = vec![Layer { font: super::fonts::in_force(interpreter.open_layer()), ..Layer::default() }];
    fill(interpreter, args.name, body, Picture { width, height, globe: args.globe.is_some(), layers })
}

command! {
    pub struct PaintCommand {
        takes { name: Thing }
    }
    block("paint", paint)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .entered(Entering::IntoPicture)
        .help("Goes on with a picture. At the console, its lines join that picture's own.")
        .example("picture sign 256 256\n  flood navy\nend\npaint sign\n  brush 60  -300 -300  300 300\nend\ndraw sign")
}

fn paint(interpreter: &mut Interpreter, args: PaintCommand, body: BlockBody) -> Result<()> {
    let picture = Picture::clone(&*interpreter.film.picture(&args.name)?);
    interpreter.spend(picture.layers.iter().map(|layer| layer.steps.len()).sum::<usize>() / 64)?;
    fill(interpreter, args.name, body, picture)
}
