//! Subtitles on the picture.

use std::sync::Arc;

use flyby_animation::{Expression, Formula, Value};
use flyby_base::{Located, Result, fail, quoted};
use flyby_film::{Stage, Step, SubtitleTrack};
use flyby_formats::subtitles;
use flyby_passes::FLAT_HEIGHT;
use flyby_picture::Color;
use flyby_text::{Anchor, Backing, Block, Decoration, Font, Paragraph, Phrase, Setting, Span, Style, Subtitle};
use glam::{DAffine2, DVec2};

use crate::arguments::Arguments;
use crate::{Command, Home, Interpreter, PauseOptions};

const MOST_TRACKS: usize = 16;
/// The field of a step that has the index of its track.
const TRACK_FIELD: &str = "track";
const BOX: Color = Color([0.0, 0.0, 0.0, 0.72]);

pub(crate) fn commands() -> Vec<Command> {
    vec![SubtitlesCommand::declaration()]
}

command! {
    pub struct SubtitlesCommand {
        takes { file: File }
        option "size" { size: Number }
        option "color" { color: Color }
        option "box" { box_color: Color }
        option "font" { font: Thing }
        flag "top" { top: Flag }
        with { pauses: PauseOptions }
    }
    run("subtitles", subtitles)
        .sets(Home::End, |call| vec![format!("subtitles {}", Self::read(call).file.text)])
        .help(
            "Shows an SRT or WebVTT file over the whole film, by the film's time. Its lines wrap within the margins, at \
             the bottom or the top, on a dark box until set. Those of a second file stand further in. A download or a \
             render can put them in a file beside the video instead.",
        )
        .example("shot talk 3s\nsubtitles \"talk.srt\"")
}

fn subtitles(interpreter: &mut Interpreter, args: SubtitlesCommand) -> Result<()> {
    let file = interpreter.file(args.file)?;
    interpreter.spend(file.bytes.len() / 64)?;
    let unusable = |cause: &str| format!("{} cannot be used: {cause}", quoted(&file.path));
    let subtitles = subtitles::read(&file.bytes).map_err(|error| error.reworded(unusable)).at(&args.file.span)?;
    let index = interpreter.film.subtitles.len();
    if index >= MOST_TRACKS {
        fail!("a film shows at most {MOST_TRACKS} files of subtitles; choose one with a symbol");
    }
    let track = SubtitleTrack {
        path: file.path.clone(),
        subtitles: subtitles.into(),
        pauses: interpreter.pauses(&args.pauses)?,
        line: args.call.span.clone(),
        is_written: !interpreter.blocks.is_nested(),
    };
    let mut call = args.call.clone();
    call.fields.push((TRACK_FIELD, Formula::constant(index as f64, &call.span.after())));
    let font = super::fonts::in_force(interpreter.open_layer());
    let film = &mut *interpreter.film;
    film.subtitles.push(track);
    film.subtitle_layer.steps.extend(font);
    film.subtitle_layer.steps.push(Arc::new(Step::new(call, draw)));
    Ok(())
}

fn paragraph(phrases: &[Phrase], font: &Font) -> Paragraph {
    let span = |phrase: &Phrase| {
        let style = Style::of(font.clone().with_style(phrase.bold, phrase.italic));
        Span::new(&*phrase.text, Style { underline: phrase.underline, ..style })
    };
    Paragraph { spans: phrases.iter().map(span).collect(), item: None }
}

/// Sets a subtitle within so many ems, in lines of about equal length.
fn set(stage: &mut Stage, subtitle: &Subtitle, font: &Font, width: f64, place: &flyby_base::Span) -> Result<Setting> {
    let paragraphs = subtitle.lines.iter().map(|line| paragraph(line, font)).collect();
    let mut block =
        Block { paragraphs, width, anchor: Anchor::Middle, line_height: 1.3, ..Block::plain("", font.clone()) };
    let mut setting = stage.set(&block, place)?;
    if setting.lines.len() == subtitle.lines.len() {
        return Ok(setting);
    }
    // The file's own breaks were made for a wider frame, so only those between speakers are kept.
    let mut joined: Vec<Paragraph> = Vec::new();
    for own in std::mem::take(&mut block.paragraphs) {
        match joined.last_mut().filter(|_| !own.spans[0].text.starts_with(['-', '–', '—'])) {
            Some(last) => {
                let is_spaced = !own.spans[0].text.starts_with(|c: char| ('\u{2e80}'..'\u{a000}').contains(&c));
                last.spans
                    .extend(is_spaced.then(|| Span::new(" ", Style::of(font.clone()))).into_iter().chain(own.spans));
            }
            None => joined.push(own),
        }
    }
    block.paragraphs = joined;
    setting = stage.set(&block, place)?;
    for _ in 0..6 {
        block.width = (setting.max.x - setting.min.x) * 0.94;
        let narrower = stage.set(&block, place)?;
        if narrower.lines.len() > setting.lines.len() {
            break;
        }
        setting = narrower;
    }
    Ok(setting)
}

fn draw(stage: &mut Stage, step: &Step) -> Result<()> {
    let args = SubtitlesCommand::read(&step.call);
    let film = stage.film;
    let Some(Formula { expression: Expression::Constant(Value::Number(index)), .. }) = step.call.get(TRACK_FIELD)
    else {
        return Ok(());
    };
    let room = stage.safe_area();
    let size = stage.optional_number(args.size)?.unwrap_or((0.052 * FLAT_HEIGHT * stage.aspect()).min(46.0)).max(1.0);
    let font = args.font.map_or(Ok(stage.pen.font.clone()), |name| super::fonts::named(stage, name))?;
    let backing = Backing { color: stage.color(args.box_color)?.unwrap_or(BOX).flat(1.0), padding: 0.35, corner: 0.2 };
    let decoration = Decoration { backing: Some(backing), ..Decoration::default() };
    stage.pen.color = stage.color(args.color)?.unwrap_or(Color::WHITE);
    // A telephone lays its own buttons over both ends of an upright clip.
    let margin = if stage.aspect() < 1.0 { 0.07 * FLAT_HEIGHT } else { 0.0 };
    for subtitle in film.subtitles[*index as usize].showing(stage.scope.film_frame(), film.fps).take(8) {
        let width = room.size().x / size - 0.9;
        let setting = set(stage, subtitle, &font, width, &args.file.span)?;
        // A word that cannot be broken is made smaller instead.
        let size = size * (width / (setting.max.x - setting.min.x)).min(1.0);
        let height = (setting.max.y - setting.min.y + 0.75) * size;
        let is_at_top = args.top.is_some() || subtitle.is_at_top;
        let stacked = &mut stage.stacked[usize::from(is_at_top)];
        let y = (room.max.y - margin - *stacked - height / 2.0) * if is_at_top { 1.0 } else { -1.0 };
        *stacked += height + 0.2 * size;
        stage.draw_lettering(
            setting.decorated(&decoration),
            DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, DVec2::Y * y),
        )?;
    }
    Ok(())
}
