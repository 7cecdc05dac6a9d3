//! Trims, moves and deletes shots.

use crate::command::Home;
use crate::film::Arguments;
use crate::project::edit::{Splice, above_comments};
use crate::project::{Project, Reply};
use crate::source::{Result, Span, fail, limits, quoted};

impl Project {
    pub(super) fn trim_shot(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let index = self.film().shot_named(&arguments["shot"])?;
        let frames = self.session.whole(&arguments["frames"], "a shot's length", 1..=limits::FRAMES)?;
        let shot = &self.film().shots()[index];
        let splice = match &shot.written_length {
            Some(span) if span.start == span.end => Splice::replace(span, &format!(" {frames}")),
            Some(span) => Splice::replace(span, &frames.to_string()),
            None if self.film().shots.is_empty() => self.naming(&format!("shot main {frames}"))?,
            None => fail!("shot {} is started by a loop or by Scheme; change its length there", quoted(&shot.name)),
        };
        self.apply(&[splice], &arguments.span, reply)
    }

    /// A shot's lines, from the comments above its first to the end of its last.
    fn lines_of(&self, index: usize) -> Result<Span> {
        let Some(header) = self.statements().find(|mark| mark.name == "shot" && mark.place.shot == Some(index)) else {
            fail!(
                "shot {} has no shot line of its own; edit the script instead",
                quoted(&self.film().shots()[index].name)
            );
        };
        let (source, start) = (&header.span.source, header.span.start);
        let mut later: Vec<_> =
            self.statements().filter(|it| it.span.source.name == source.name && it.span.start > start).collect();
        later.sort_by_key(|mark| mark.span.start);
        let own = later.into_iter().take_while(|mark| mark.place.shot == Some(index) && mark.home != Home::End);
        let end = own.map(|mark| mark.span.end).fold(header.span.end, usize::max);
        Ok(source.span(above_comments(&header.span)..source.line_around(end).end))
    }

    pub(super) fn move_shot(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let from = self.film().shot_named(&arguments["shot"])?;
        let count = self.film().shots().len() as u32;
        let to = self.session.whole(&arguments["place"], "a shot's place", 1..=count)? as usize - 1;
        if from == to {
            return Ok(());
        }
        let slots = (from.min(to)..=from.max(to)).map(|index| self.lines_of(index)).collect::<Result<Vec<_>>>()?;
        let mut texts: Vec<&str> = slots.iter().map(Span::text).collect();
        if from < to {
            texts.rotate_left(1);
        } else {
            texts.rotate_right(1);
        }
        let splices: Vec<Splice> = slots.iter().zip(texts).map(|(slot, text)| Splice::verbatim(slot, text)).collect();
        self.apply(&splices, &arguments.span, reply)
    }

    pub(super) fn delete_shot(&mut self, arguments: &Arguments, reply: &mut Reply) -> Result<()> {
        let lines = self.lines_of(self.film().shot_named(&arguments["shot"])?)?;
        let text = &lines.source.text;
        let span = match text[lines.end..].find(|c: char| !c.is_whitespace()) {
            Some(next) => lines.start..lines.source.line_around(lines.end + next).start,
            None => text[..lines.start].trim_end().len()..lines.end,
        };
        self.apply(&[Splice::verbatim(&lines.source.span(span), "")], &arguments.span, reply)
    }
}
