//! Groups things, takes groups apart, and copies things.

use flyby_base::{Ordered, Result, Span, fail};
use flyby_language::{Ability, Home};
use glam::DVec2;

use super::naming::numbered;
use super::ordering::text_of;
use super::staging::Depth;
use super::{Item, Line, Motion};
use crate::Reply;
use crate::document::{Anchor, Splice};
use crate::editor::Editor;

/// A copy lies this far from its original, so that both can be seen.
const COPY_OFFSET: DVec2 = DVec2::new(40.0, -40.0);

impl Line {
    /// Whether it is a key, an act or the like of the thing with this name.
    pub(super) fn is_about(&self, name: &str) -> bool {
        let first = self.statement.atoms.first().map(|atom| atom.span.start..atom.span.end).unwrap_or_default();
        self.command.home == Home::Shot && self.mentions_of(name).iter().any(|mention| first.contains(&mention.start))
    }
}

impl Editor {
    /// A thing, and all that lies in it.
    pub(super) fn with_members(&self, item: &Item) -> Vec<Item> {
        self.items(item.owner)
            .into_iter()
            .filter(|own| own.span().has_start_of(item.span()) || own.lies_in(item))
            .collect()
    }

    /// Some things of one shot and what is plotted on them, in the order of the script. A graph goes nowhere without that.
    pub(crate) fn with_plots(&self, items: &[Item]) -> Vec<Item> {
        let is_chosen = |item: &Item| items.iter().any(|own| own.is(item));
        let is_plotted = |item: &Item| !is_chosen(item) && self.axes_of(item).is_some_and(|axes| is_chosen(&axes));
        let plots = items.first().into_iter().flat_map(|first| self.items(first.owner)).filter(is_plotted);
        let mut all: Vec<Item> = items.iter().cloned().chain(plots).collect();
        if all.len() > items.len() {
            all.order_by_key(|item| item.span().start);
        }
        all
    }

    /// The whole graphs that some things belong to, and the other things as they are.
    pub(crate) fn whole_graphs(&self, items: &[Item]) -> Vec<Item> {
        let mut bearers: Vec<Item> = items.iter().map(|item| self.bearer(item)).collect();
        bearers.dedup_by(|a, b| a.is(b));
        self.with_plots(&bearers)
    }

    /// The place after a thing's line, and after the keys and acts that follow that.
    pub(super) fn anchor_past(&self, item: &Item) -> Result<Anchor> {
        let line = self.line_of(item)?;
        Ok(Anchor::After(self.followers(&line)?.pop().unwrap_or(line.span().clone()), ""))
    }

    pub(crate) fn group_things(
        &mut self,
        items: &[Item],
        name: Option<&str>,
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let lines = items.iter().map(|item| self.line_of_thing(item, "grouped")).collect::<Result<Vec<_>>>()?;
        let last = &items[items.len() - 1];
        let layers = &self.shot_or_overlay(last.owner).layers;
        let is_apart = |item: &Item| {
            item.owner != last.owner
                || (item.layer != last.layer && [item, last].iter().any(|own| layers[own.layer].viewpoint.is_some()))
        };
        if items.iter().any(is_apart) {
            fail!("a group lies in one shot, under one camera or none; choose things that do");
        }
        let name = name.map_or_else(|| self.free_name(last.owner, "group-1"), String::from);
        let members = lines.iter().map(|line| text_of(&line.span().with_comment(), &[]).replace('\n', "\n  "));
        let block = format!("group {name}\n  {}\nend", members.collect::<Vec<_>>().join("\n  "));
        let (own, earlier) = (&lines[lines.len() - 1], &lines[..lines.len() - 1]);
        let plan = |with_followers: bool| -> Result<Vec<Splice>> {
            let mut text = block.clone();
            let mut splices = Vec::new();
            for line in earlier {
                splices.push(Splice::remove(&line.span().with_comment()));
                for follower in self.followers(line)?.iter().filter(|_| with_followers).map(Span::with_comment) {
                    text += &format!("\n{}", follower.text());
                    splices.push(Splice::remove(&follower));
                }
            }
            splices.push(Splice::replace(&own.span().with_comment(), &text));
            Ok(splices)
        };
        let members = self.rearrange_things(&[plan(true)?, plan(false)?], items, typed, reply)?;
        let group =
            self.items(last.owner).into_iter().rfind(|group| members.iter().all(|member| member.lies_in(group)));
        self.select(group.as_slice(), reply);
        Ok(())
    }

    /// Its place, turn, scale, colour and layout go to its members.
    pub(crate) fn ungroup(&mut self, group: &Item, typed: &Span, reply: &mut Reply) -> Result<()> {
        let line = self.line_of_thing(group, "taken apart")?;
        let inner = self.document.children_of(line.span());
        let Some((first, last)) = inner.first().zip(inner.last()).filter(|_| line.command.can(Ability::WrapsSteps))
        else {
            fail!(at line.span(), "{} is no group", group.title());
        };
        let speaks_of_it = |other: &Line| line.name().is_some_and(|name| !other.mentions_of(name).is_empty());
        if let Some(other) = self.lines_beside(&line).into_iter().find(speaks_of_it) {
            fail!(at other.span(), "a key, an entrance or another thing needs {}; take that away first", group.title());
        }
        let number = |field| self.value(&line, field).and_then(|value| value.number().ok()).unwrap_or(1.0);
        let motion = Motion {
            degrees: number("turn"),
            factors: DVec2::splat(number("scale")),
            scales_all: true,
            ..Motion::default()
        };
        let opacity = number("opacity");
        let looks = self.looks(group.owner)?;
        let is_member = |item: &Item| item.within.last().is_some_and(|outer| outer.has_start_of(group.span()));
        let others =
            looks.iter().filter(|look| !look.item.is(group) && (is_member(&look.item) || !look.item.lies_in(group)));
        let others: Vec<_> = others.collect();

        let between = &line.span().source.text[line.call.span.with_comment().end..first.start];
        let start = first.start - between.trim_start().len();
        let body = text_of(&first.source.span(start..last.with_comment().end), &[]);
        self.apply(&[Splice::replace(line.span(), &body)], typed, reply)?;
        let again = self.found_again(&others.iter().map(|look| &look.item).collect::<Vec<_>>());
        let again: Vec<_> =
            again.iter().zip(others).filter_map(|(item, look)| Some((self.address_of(item.as_ref()?), look))).collect();
        let mut members = Vec::new();
        for (address, look) in again {
            let own = is_member(&look.item);
            // What is plotted has been turned and enlarged with its axes.
            let follows = self.find_item(&address).is_some_and(|item| self.axes_of(&item).is_some());
            if !follows {
                self.restore_look(&address, &look.seen, if own { motion } else { Motion::default() }, typed, reply)?;
            }
            if let Some(item) =
                self.find_item(&address).filter(|item| own && opacity < 1.0 && item.step.call.get("opacity").is_none())
            {
                self.apply(&self.line_of(&item)?.with(&[("opacity", opacity.to_string())]), typed, reply)?;
            }
            members.extend(own.then_some(address));
        }
        reply.selection = Some(members);
        Ok(())
    }

    /// Each copy has its original's keys and acts, under a name of its own. It lies in the shot or overlay `owner`.
    pub(crate) fn copy_things(&mut self, items: &[Item], owner: usize, typed: &Span, reply: &mut Reply) -> Result<()> {
        if let Some(sky) = items.iter().find(|item| item.is_sky()) {
            fail!(at sky.span(), "a shot has one sky, so this cannot be copied; add a planet instead");
        }
        let mut taken = self.taken_names(owner);
        let beside = self.lines_beside(&self.line_of_thing(&items[0], "copied")?);
        let mut edits = Vec::new();
        let mut about: Vec<Vec<&Line>> = Vec::new();
        for item in items {
            let mut own_lines = Vec::new();
            for member in self.with_members(item) {
                let Some((name, line)) = member.step.name().zip(self.line_of(&member).ok()) else { continue };
                let own: Vec<&Line> =
                    beside.iter().filter(|other| other.is_about(name) && other.command.name != "morph").collect();
                if line.name().is_some() || !own.is_empty() {
                    let new = numbered(name, |name| taken.contains(name));
                    edits.extend(line.with(&[line.naming(&new)]));
                    edits.extend(
                        beside
                            .iter()
                            .flat_map(|other| other.mentions_of(name))
                            .map(|span| Splice::replace(&span, &new)),
                    );
                    taken.insert(new);
                }
                own_lines.extend(own);
            }
            about.push(own_lines);
        }
        let mut texts = Vec::new();
        for (item, own_lines) in items.iter().zip(about) {
            let line = self.line_of_thing(item, "copied")?;
            let is_outside = |own: &&&Line| !(line.span().start..line.span().end).contains(&own.span().start);
            let spans = [line.span()].into_iter().chain(own_lines.iter().filter(is_outside).map(|own| own.span()));
            texts.push(spans.map(|span| text_of(span, &edits)).collect::<Vec<_>>().join("\n"));
        }
        let old: Vec<String> = self.items(owner).iter().map(|item| self.address_of(item)).collect();
        let copies = |this: &Self| {
            let is_new = |item: &Item| !old.contains(&this.address_of(item));
            this.outermost(&this.items(owner).into_iter().filter(is_new).collect::<Vec<_>>())
        };
        if owner != items[0].owner {
            self.paste(items, &texts.join("\n"), typed, reply)?;
        } else {
            let mut splices = Vec::new();
            for (item, text) in items.iter().zip(&texts) {
                // The copy of a graph comes after the whole of its original, or it would take that one's curves.
                let axes = self.axes_of(item).filter(|axes| items.iter().any(|own| own.is(axes)));
                let family = self.with_plots(&[axes.unwrap_or(item.clone())]);
                splices.push(Splice::insert(&self.anchor_past(&family[family.len() - 1])?, text, false));
            }
            self.apply(&splices, typed, reply)?;
            // What is plotted, attached or locked stays on its original.
            let free: Vec<Item> = copies(self).into_iter().filter(|copy| self.bearer(copy).is(copy)).collect();
            if let Some(Ok(plan)) =
                (!free.is_empty()).then(|| self.plan(&free, Motion { by: COPY_OFFSET, ..Motion::default() }))
            {
                self.attempt(reply, |this, reply| this.carry_out_alone(plan, typed, reply)).ok();
            }
        }
        self.select(&copies(self), reply);
        Ok(())
    }

    /// Adds the copied lines of another shot's things to the shot under the playhead.
    fn paste(&mut self, originals: &[Item], text: &str, typed: &Span, reply: &mut Reply) -> Result<()> {
        let layer = |item: &Item| self.shot_or_overlay(item.owner).layers.get(item.layer);
        let is_flat = |item: &&Item| layer(item).is_none_or(|layer| layer.viewpoint.is_none());
        if originals.iter().any(|item| layer(item).is_some_and(flyby_film::Layer::has_space)) {
            fail!("what lies in space needs its view, and cannot be copied to another shot; add a planet there");
        }
        match originals.iter().filter(is_flat).count() {
            0 => {
                let scene = self.scene()?;
                let lines = self.lines_for_molecules(originals, &scene);
                let own: String = lines.iter().map(|line| format!("{}\n", line.text())).collect();
                self.add_to_scene(&scene, &format!("{own}{text}"), typed, reply).map(drop)
            }
            flat if flat == originals.len() => self.add_on_top(text, Depth::Front, typed, reply).map(drop),
            _ => fail!("flat things and solids go to different layers; copy one kind at a time"),
        }
    }
}
