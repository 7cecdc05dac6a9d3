//! Deletes things, with all that depends on them.

use flyby_base::{Result, Span, fail};
use flyby_language::{Home, Type};

use super::naming::is_about;
use super::{Item, Line, Motion};
use crate::Reply;
use crate::document::Splice;
use crate::editor::Editor;

/// The options that only place a thing by another. It can do without them.
const RELATIONS: [&str; 6] = ["above", "under", "left-of", "beside", "on", "aligned-with"];

fn refers(item: &Item, field: &str, names: &[String]) -> bool {
    item.step
        .call
        .all(field)
        .filter_map(|formula| formula.word())
        .any(|word| names.iter().any(|name| is_about(word, name)))
}

/// A group goes with the last of its members.
fn add_emptied_groups(all: &[Item], doomed: &mut Vec<Item>) {
    for group in all.iter().rev().filter(|group| group.step.call.command == "group") {
        let mut members = all.iter().filter(|item| item.lies_in(group)).peekable();
        let is_doomed = |item: &Item| doomed.iter().any(|own| own.is(item) || item.lies_in(own));
        if !is_doomed(group) && members.peek().is_some() && members.all(is_doomed) {
            doomed.push(group.clone());
        }
    }
}

impl Editor {
    /// The names that no thing will have once these have gone.
    fn lost_names(&self, all: &[Item], doomed: &[Item]) -> Vec<String> {
        let goes = |item: &Item| doomed.iter().any(|own| own.span().has_start_of(item.span()) || item.lies_in(own));
        let names = all.iter().filter(|item| goes(item)).filter_map(|item| item.step.name());
        let is_kept = |name| all.iter().any(|item| !goes(item) && item.step.name() == Some(name));
        let names = names.filter(|name| !is_kept(name)).map(ToString::to_string);
        let has_no_sky = !all.iter().any(|item| item.is_sky() && !goes(item)) && doomed.iter().any(Item::is_sky);
        names.chain(self.film().bodies.all().filter(|_| has_no_sky).map(|body| body.name.clone())).collect()
    }

    /// Whether a thing cannot be drawn without one of some others.
    fn hangs_on(&self, item: &Item, doomed: &[Item], names: &[String]) -> bool {
        let parameters = self
            .document
            .vocabulary()
            .registry
            .named(item.step.call.command)
            .into_iter()
            .flat_map(|own| own.parameters());
        let mut attachments =
            parameters.filter(|own| matches!(own.kind, Type::Drawn | Type::Body) && !RELATIONS.contains(&own.field));
        let is_clock =
            item.step.call.command == "clock" && doomed.iter().any(|own| own.is_sky() && own.layer == item.layer);
        attachments.any(|own| refers(item, own.field, names))
            || is_clock
            || self.axes_of(item).is_some_and(|axes| doomed.iter().any(|own| own.is(&axes)))
    }

    /// Gives places of their own to the things that are placed by some which are to go.
    fn free_from(&mut self, owner: usize, names: &[String], typed: &Span, reply: &mut Reply) -> Result<()> {
        let placed = self
            .looks(owner)?
            .into_iter()
            .filter(|look| RELATIONS.iter().any(|field| refers(&look.item, field, names)));
        let placed: Vec<_> = placed.map(|look| (self.address_of(&look.item), look.seen)).collect();
        for (address, seen) in placed {
            let Some(item) = self.find_item(&address) else { continue };
            let line = self.line_of(&item)?;
            let removals =
                RELATIONS.iter().chain(&["apart"]).map(|field| line.without(field)).collect::<Result<Vec<_>>>()?;
            self.apply(&removals.into_iter().flatten().collect::<Vec<_>>(), typed, reply)?;
            self.restore_look(&address, &seen, Motion::default(), typed, reply)?;
        }
        Ok(())
    }

    /// Whether a line has nothing left to be about.
    fn is_orphan(line: &Line, names: &[String], loses_view: bool) -> bool {
        let first = line.statement.atoms.first().map(|atom| atom.spelling()).unwrap_or_default();
        let of_view = ["fov", "time"].contains(&&*first) || first.starts_with("view.");
        let is_morph = |name: &String| {
            line.command.name == "morph"
                && line.call.get("other").and_then(|other| other.word()).is_some_and(|other| is_about(other, name))
        };
        names.iter().any(|name| line.is_about(name) || is_morph(name))
            || (loses_view && line.command.home == Home::Shot && of_view)
    }

    /// Deletes things of one shot or overlay.
    pub(crate) fn delete_things(&mut self, items: &[Item], typed: &Span, reply: &mut Reply) -> Result<()> {
        let owner = items[0].owner;
        let all = self.items(owner);
        if let Some(moon) =
            items.iter().find(|item| item.body.is_some() && self.why_it_stays(item, flyby_passes::Lens::Flat).is_some())
        {
            fail!(at moon.span(), "{} is part of the real sky; to do without it, look another way, or delete the sky", moon.title());
        }
        let mut doomed: Vec<Item> = items.iter().map(|item| Item { body: None, ..item.clone() }).collect();
        add_emptied_groups(&all, &mut doomed);
        let mut names = self.lost_names(&all, &doomed);
        while let Some(item) = all.iter().find(|item| {
            !doomed.iter().any(|own| own.is(item) || item.lies_in(own))
                && (self.hangs_on(item, &doomed, &names) || self.loses_its_molecule(item, &all, &doomed))
        }) {
            reply.notes.push(format!("{} goes too, since it hangs on what is deleted", item.title()));
            doomed.push(item.clone());
            add_emptied_groups(&all, &mut doomed);
            names = self.lost_names(&all, &doomed);
        }
        doomed.iter().try_for_each(|item| self.line_of(item).map(drop))?;
        let addresses: Vec<String> = doomed.iter().map(|item| self.address_of(item)).collect();
        self.free_from(owner, &names, typed, reply)?;

        let doomed =
            self.outermost(&addresses.iter().filter_map(|address| self.find_item(address)).collect::<Vec<_>>());
        let lines = doomed.iter().map(|item| self.line_of(item)).collect::<Result<Vec<_>>>()?;
        let mut spans: Vec<Span> = lines.iter().map(|line| line.span().clone()).collect();
        let skies: Vec<&Item> = doomed.iter().filter(|item| item.is_sky() && item.within.is_empty()).collect();
        for sky in &skies {
            spans.extend(
                self.marks_in(owner, sky.layer).filter(|mark| mark.home == Home::Layer).map(|mark| mark.span.clone()),
            );
        }
        spans.extend(self.idle_molecule_lines(&self.items(owner), &doomed));
        let cameras = self.shot_or_overlay(owner).layers.iter().filter(|layer| layer.viewpoint.is_some()).count();
        let loses_view = !skies.is_empty() && skies.len() == cameras;
        let orphans = self.lines_beside(&lines[0]).into_iter().filter(|line| Self::is_orphan(line, &names, loses_view));
        spans.extend(orphans.map(|line| line.span().clone()));
        let acts = &self.shot_or_overlay(owner).symbols.acts;
        let acts: Vec<_> = acts.iter().filter(|act| spans.iter().any(|span| span.has_start_of(&act.line))).collect();
        let splices = spans.iter().map(Splice::remove).chain(self.unhooking(owner, &acts)?).collect();
        let subjects: Vec<String> =
            lines.iter().flat_map(|line| line.span().text().split_whitespace()).map(String::from).collect();
        self.apply(&Splice::without_overlaps(Splice::outermost(splices)), typed, reply)?;
        self.drop_empty_layers(owner, typed, reply)?;
        self.drop_unused_files(&subjects, typed, reply)
    }

    /// Takes out the `use` line of each of some names that no other line has. Its file stays in the project.
    pub(crate) fn drop_unused_files(&mut self, names: &[String], typed: &Span, reply: &mut Reply) -> Result<()> {
        let mut scripts: Vec<_> = self.document.marks().iter().map(|mark| &mark.span.source).collect();
        scripts.dedup_by(|a, b| a.name == b.name);
        let is_spoken_once = |name: &str| {
            let words =
                scripts.iter().flat_map(|source| source.text.split(|c: char| c.is_whitespace() || "()'\"".contains(c)));
            words.filter(|word| *word == name).count() == 1
        };
        let is_unused = |mark: &&flyby_language::Mark| {
            let name = mark.sets.first().and_then(|setting| setting.strip_prefix("thing "));
            mark.command == Some("use")
                && name.is_some_and(|name| names.iter().any(|own| own == name) && is_spoken_once(name))
        };
        let splices: Vec<Splice> =
            self.document.statements().filter(is_unused).map(|mark| Splice::remove(&mark.span)).collect();
        if !splices.is_empty() {
            self.attempt(reply, |this, reply| this.apply(&splices, typed, reply)).ok();
        }
        Ok(())
    }
}
