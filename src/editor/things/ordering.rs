//! Moves things in front of or behind others, and keeps their looks as their lines move.

use flyby_animation::Value;
use flyby_base::{Ordered, Result, Span, fail};
use flyby_film::{Layer, Sighting, Slot};
use flyby_language::{Home, Mark};
use glam::DVec2;

use super::{Item, Line, Motion};
use crate::Reply;
use crate::document::{Anchor, Splice};
use crate::editor::{Editor, spell};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Front,
    Forward,
    Backward,
    Back,
}

/// A thing as it was before its line was moved.
pub(super) struct Look {
    pub item: Item,
    pub seen: Sighting,
}

/// The text of some lines with the edits that fall in them, moved out to the margin.
pub(super) fn text_of(span: &Span, edits: &[Splice]) -> String {
    let is_inside = |edit: &&Splice| {
        edit.span.source.name == span.source.name && span.start <= edit.span.start && edit.span.end <= span.end
    };
    let mut own: Vec<&Splice> = edits.iter().filter(is_inside).collect();
    own.order_by_key(|edit| (edit.span.start, edit.span.end));
    let mut text = span.text().to_owned();
    for edit in own.into_iter().rev() {
        text.replace_range(edit.span.start - span.start..edit.span.end - span.start, &edit.inserted());
    }
    let indent = &span.source.text[span.source.line_around(span.start).start..span.start];
    text.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

impl Editor {
    /// The keys and acts of a thing that directly follow its line, unless that lies in a block.
    pub(super) fn followers(&self, line: &Line) -> Result<Vec<Span>> {
        let name = line.name().or(line
            .call
            .fields
            .first()
            .filter(|_| line.command.traits.has_subject)
            .and_then(|(_, own)| own.word()));
        let Some(name) = name.filter(|_| line.outer.has_start_of(line.span())) else { return Ok(Vec::new()) };
        let Anchor::After(last, _) = self.anchor_after(line, name)? else { return Ok(Vec::new()) };
        let tree = self.document.tree(&last.source)?;
        let spans = tree.siblings_of(line.span().start).iter().map(|node| node.statement.span.clone());
        Ok(spans.filter(|span| line.span().start < span.start && span.start <= last.start).collect())
    }

    /// How the things of a shot or an overlay look at the playhead.
    pub(super) fn looks(&self, owner: usize) -> Result<Vec<Look>> {
        let sightings = self.sightings(&[])?;
        let look = |item: Item| Some(Look { seen: sightings.iter().find(|seen| item.is_seen_as(seen))?.clone(), item });
        Ok(self.items(owner).into_iter().filter_map(look).collect())
    }

    /// The things whose lines read as these did, in the film as it now is.
    pub(super) fn found_again(&self, old: &[&Item]) -> Vec<Option<Item>> {
        let mut items = old.first().map_or(Vec::new(), |first| self.items(first.owner));
        let mut again =
            |own: &&Item| Some(items.remove(items.iter().position(|item| item.span().text() == own.span().text())?));
        old.iter().map(&mut again).collect()
    }

    /// Gives a thing the colour and the place that it had, after turning it and enlarging it.
    pub(super) fn restore_look(
        &mut self,
        address: &str,
        old: &Sighting,
        motion: Motion,
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<()> {
        let Some(item) = self.find_item(address) else { return Ok(()) };
        let Some(now) = self.sightings(&[])?.into_iter().find(|seen| item.is_seen_as(seen)) else { return Ok(()) };
        let line = || self.line_of(&item);
        if now.pen_color != old.pen_color && item.step.traits.is_thing && item.step.call.get("color").is_none() {
            let line = line()?;
            if matches!(self.slot(&line, "color"), Slot::Argument(..)) {
                self.apply(&line.with(&[("color", spell(&Value::Color(old.pen_color), None))]), typed, reply)?;
            }
        }
        let is_still = motion.degrees == 0.0 && motion.factors == DVec2::ONE;
        let Some((was, now)) = old.bounds().zip(now.bounds()) else { return Ok(()) };
        if is_still && was.size().distance(now.size()) > 1.0 {
            fail!(at item.span(), "a transform or a font that stands between would change {}; move the lines in the script", item.title());
        }
        if is_still && was.centre().distance(now.centre()) < 0.5 {
            return Ok(());
        }
        // A thing with keys turns and grows where it stands, so it is moved afterwards.
        for motion in [motion, Motion::default()] {
            let plan = self.plan_with(&Vec::from_iter(self.find_item(address)), motion, &|_, _| was.centre())?;
            self.carry_out(plan, true, typed, reply)?;
        }
        Ok(())
    }

    /// Makes the first of some edits that runs, and then makes each thing look as it did. Gives the `wanted` things.
    pub(super) fn rearrange_things(
        &mut self,
        plans: &[Vec<Splice>],
        wanted: &[Item],
        typed: &Span,
        reply: &mut Reply,
    ) -> Result<Vec<Item>> {
        let owner = wanted[0].owner;
        let looks = self.looks(owner)?;
        let mut outcome = Ok(());
        for plan in plans {
            outcome = self.attempt(reply, |this, reply| this.apply(plan, typed, reply));
            if outcome.is_ok() {
                break;
            }
        }
        outcome?;
        self.drop_empty_layers(owner, typed, reply)?;
        let address = |item: Option<Item>| item.map(|item| self.address_of(&item));
        let moved: Vec<_> =
            self.found_again(&wanted.iter().collect::<Vec<_>>()).into_iter().filter_map(address).collect();
        let again: Vec<_> = self
            .found_again(&looks.iter().map(|look| &look.item).collect::<Vec<_>>())
            .into_iter()
            .map(address)
            .collect();
        let now = self.looks(owner)?;
        let is_as_it_was = |address: &str, old: &Sighting| {
            let same = |look: &Look| {
                look.seen.pen_color == old.pen_color
                    && look.seen.bounds().map(|own| own.corners()) == old.bounds().map(|own| own.corners())
            };
            now.iter().any(|look| same(look) && self.address_of(&look.item) == address)
        };
        let changed: Vec<_> = again
            .into_iter()
            .zip(looks)
            .filter_map(|(address, look)| Some((address?, look.seen)))
            .filter(|(address, old)| !is_as_it_was(address, old))
            .collect();
        for (address, old) in changed {
            self.restore_look(&address, &old, Motion::default(), typed, reply)?;
        }
        Ok(moved.iter().filter_map(|address| self.find_item(address)).collect())
    }

    /// The statements of a shot's layer that stand on their own.
    pub(crate) fn marks_in(&self, owner: usize, layer: usize) -> impl DoubleEndedIterator<Item = &Mark> {
        let shot = (!self.film().shots.is_empty()).then_some(owner);
        let is_shot = owner < self.film().shots().len();
        let is_own = move |mark: &&Mark| is_shot && mark.place.shot == shot && mark.place.layer == layer;
        self.document
            .statements()
            .filter(is_own)
            .filter(|mark| matches!(mark.home, Home::Drawing | Home::Layer | Home::NewLayer | Home::Shot))
    }

    /// Takes out each plain `layer` line that an edit has left with nothing on one side of it.
    pub(super) fn drop_empty_layers(&mut self, owner: usize, typed: &Span, reply: &mut Reply) -> Result<()> {
        let layers = &self.shot_or_overlay(owner).layers;
        let is_empty = |layer: &Layer| {
            layer.steps.is_empty() && layer.viewpoint.is_none() && layer.settings.is_empty() && layer.matte.is_none()
        };
        let first_used = layers.iter().position(|layer| !is_empty(layer)).unwrap_or(0);
        let idle = (1..layers.len()).filter(|&index| is_empty(&layers[index]) || index == first_used);
        let lines = idle
            .filter_map(|index| self.marks_in(owner, index).next())
            .filter(|mark| mark.span.text().eq_ignore_ascii_case("layer"));
        let splices: Vec<Splice> = lines.map(|mark| Splice::remove_with_gap(&mark.span)).collect();
        // Another line may count the layers.
        let are_counted = self.document.statements().any(|mark| mark.command == Some("within"));
        if splices.is_empty() || are_counted {
            Ok(())
        } else {
            self.apply(&Splice::without_overlaps(splices), typed, reply)
        }
    }

    /// Where lines go to lie just in front of a thing or just behind it, and what they are then wrapped in.
    fn beside(&self, other: &Item, is_in_front: bool, text: &str) -> Result<Splice> {
        let has_camera =
            self.shot_or_overlay(other.owner).layers[other.layer].viewpoint.is_some() && other.within.is_empty();
        let marks = || self.marks_in(other.owner, other.layer);
        let Some((first, last)) =
            marks().find(|mark| mark.home != Home::Shot).zip(marks().next_back()).filter(|_| has_camera)
        else {
            let own = self.maker_of(other)?;
            let last = self.line_of(other).ok().and_then(|line| self.followers(&line).ok()?.pop());
            let anchor = if is_in_front { Anchor::After(last.unwrap_or(own), "") } else { Anchor::Before(own) };
            return Ok(Splice::insert(&anchor, text, false));
        };
        Ok(match (is_in_front, first.home) {
            (true, _) => Splice::insert(&Anchor::After(last.span.clone(), ""), &format!("layer\n{text}"), true),
            (false, Home::NewLayer) => {
                Splice::insert(&Anchor::Before(first.span.clone()), &format!("layer\n{text}"), true)
            }
            (false, _) => Splice::insert(&Anchor::Before(first.span.clone()), &format!("{text}\n\nlayer"), false),
        })
    }

    pub(crate) fn order_things(&mut self, items: &[Item], order: Order, typed: &Span, reply: &mut Reply) -> Result<()> {
        let first = &items[0];
        let layers = &self.shot_or_overlay(first.owner).layers;
        let is_sibling = |item: &Item| {
            item.owner == first.owner
                && item.within.len() == first.within.len()
                && item.within.iter().zip(&first.within).all(|(a, b)| a.has_start_of(b))
        };
        let lines = items.iter().map(|item| self.line_of(item)).collect::<Result<Vec<_>>>()?;
        if !items.iter().all(is_sibling) {
            fail!("these things are in different shots or groups; order those of one at a time");
        }
        if let Some(deep) =
            items.iter().find(|item| layers.get(item.layer).is_none_or(|layer| layer.viewpoint.is_some()))
        {
            fail!(at deep.span(), "{} is seen through a camera, where depth decides what is in front; order the flat things instead", deep.title());
        }
        let siblings: Vec<Item> =
            self.items(first.owner).into_iter().filter(|item| is_sibling(item) && item.layer < layers.len()).collect();
        let is_chosen = |item: &&Item| items.iter().any(|own| own.is(item));
        let ahead = siblings.iter().skip_while(|item| !is_chosen(item)).filter(|item| !is_chosen(item));
        let behind = siblings.iter().rev().skip_while(|item| !is_chosen(item)).filter(|item| !is_chosen(item));
        let is_in_front = matches!(order, Order::Front | Order::Forward);
        let passed: Vec<&Item> = if is_in_front { ahead.collect() } else { behind.collect() };
        let Some(other) = (if matches!(order, Order::Front | Order::Back) { passed.last() } else { passed.first() })
        else {
            reply.notes.push(format!(
                "nothing is {} {}",
                if is_in_front { "in front of" } else { "behind" },
                first.title()
            ));
            return Ok(());
        };
        // A graph is passed whole.
        let graph = self.with_plots(&[self.axes_of(other).unwrap_or((*other).clone())]);
        let is_own = graph.iter().any(|own| is_chosen(&own));
        let other = if is_own { other } else { &graph[if is_in_front { graph.len() - 1 } else { 0 }] };
        // An act that comes after another's may have to stay where it is.
        let plan = |with_followers: bool| -> Result<Vec<Splice>> {
            let mut spans = Vec::new();
            for line in &lines {
                spans.push(line.span().clone());
                spans.extend(self.followers(line)?.into_iter().filter(|_| with_followers));
            }
            let text = spans.iter().map(|span| text_of(&span.with_comment(), &[])).collect::<Vec<_>>().join("\n");
            Ok(spans
                .iter()
                .map(|span| Splice::remove(&span.with_comment()))
                .chain([self.beside(other, is_in_front, &text)?])
                .collect())
        };
        let moved = self.rearrange_things(&[plan(true)?, plan(false)?], items, typed, reply)?;
        self.select(&moved, reply);
        Ok(())
    }

    /// Asks the studio to select some things.
    pub(crate) fn select(&self, items: &[Item], reply: &mut Reply) {
        reply.selection = Some(items.iter().map(|item| self.address_of(item)).collect());
    }
}
