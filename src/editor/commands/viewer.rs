//! Commands for what the viewer shows.

use flyby_animation::show_number;
use flyby_base::Result;
use flyby_film::{DEFAULT_FOV, Layer};
use flyby_language::Ability;
use flyby_language::arguments::{Keyword, is_on};
use flyby_language::library::views::WantedView;

use crate::Reply;
use crate::editor::{BackEnd, EditCommand, Editor};

pub(crate) fn commands() -> Vec<EditCommand> {
    vec![
        ReframeCommand::declaration(),
        PlaybackCommand::declaration(),
        PresentCommand::declaration(),
        LineTestCommand::declaration(),
        RendererCommand::declaration(),
    ]
}

edit_command! {
    struct ReframeCommand {
        with { wanted: WantedView }
    }
    edit("reframe", reframe)
        .help("Rewrites the view in another mode with the same picture at the playhead, as same-view gives it.")
        .example("show jupiter from io on 1979-03-05\nreframe distance from jupiter")
}

fn reframe(editor: &mut Editor, args: ReframeCommand, reply: &mut Reply) -> Result<()> {
    let layer = editor.layer_with(Layer::has_view).unwrap_or(0);
    let (words, fov) = args.wanted.words(editor.film(), editor.playhead, layer, &editor.pending)?;
    let has_fov = editor.film().scope(editor.current_shot().0, layer, editor.playhead, &[]).definition("fov").is_some();
    let fov = (!has_fov && fov != DEFAULT_FOV).then(|| show_number(fov, 6));
    editor.choose_layer(layer);
    editor.write_view(&words.to_string(), fov, None, &args.call.span, reply)
}

edit_command! {
    struct PlaybackCommand {
        takes { state: Switch }
    }
    edit("playback", playback)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help("Starts or stops playback in the studio.")
        .example("playback on")
}

fn playback(_: &mut Editor, args: PlaybackCommand, reply: &mut Reply) -> Result<()> {
    reply.playing = Some(args.state.value);
    Ok(())
}

edit_command! {
    struct PresentCommand {
        may_take { state: Switch }
    }
    edit("present", present)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help("Shows the film with its own controls and nothing else, or ends that.")
        .example("present")
}

fn present(_: &mut Editor, args: PresentCommand, reply: &mut Reply) -> Result<()> {
    reply.presenting = Some(is_on(args.state));
    Ok(())
}

edit_command! {
    struct LineTestCommand {
        takes { state: Switch }
    }
    edit("line-test", line_test)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help("Shows the film as line drawings, which play at full rate. Downloads stay in full colour.")
        .example("show saturn\nline-test on")
}

fn line_test(editor: &mut Editor, args: LineTestCommand, _: &mut Reply) -> Result<()> {
    editor.line_test = args.state.value;
    editor.revision += 1;
    Ok(())
}

impl Keyword for BackEnd {
    const WORDS: &[&str] = &["auto", "gpu", "cpu"];

    fn named(word: &str) -> Option<Self> {
        Self::WORDS.iter().position(|own| *own == word).map(|index| [Self::Auto, Self::Gpu, Self::Cpu][index])
    }
}

edit_command! {
    struct RendererCommand {
        takes { back_end: BackEnd }
    }
    edit("renderer", renderer)
        .abilities(&[Ability::WorksDespiteMistakes])
        .help("Has the viewer paint on the graphics card, on the processor, or on the card only if it is a real one.")
        .example("renderer auto")
}

fn renderer(_: &mut Editor, args: RendererCommand, reply: &mut Reply) -> Result<()> {
    reply.renderer = Some(args.back_end.value);
    Ok(())
}
