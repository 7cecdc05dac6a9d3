//! A flat, unlit card.

use flyby_render_cpu::card::PreparedCard;
use glam::Vec4;

use crate::cover::Cover;
use crate::images::Image;
use crate::parts::{COLOR, IMAGES, RAYS, Rays, SOURCES, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Planned, Planner, Step};
use crate::record::{Single, flags_if};

flags!(declare_features from 1: MAPPED);

records! {
    struct Card {
        rays: Rays,
        color: Vec4,
        picture: Image,
        is_round: u32,
    }
}

static SHADER: Shader = Shader {
    name: "card",
    parts: &[
        COLOR,
        SOURCES,
        IMAGES,
        RAYS,
        part!("card.wgsl", |all| {
            all.own::<Card>();
            declare_features(all);
        }),
    ],
    costly: 0,
};

pub fn step(card: &PreparedCard, planner: &mut Planner) -> Planned<Step> {
    let record = Card {
        rays: Rays::new(&card.rays, planner.setup.size),
        color: card.color.single(),
        picture: planner.texture(card.picture.as_deref())?,
        is_round: card.round.into(),
    };
    let entries = Entries::slabs(if card.is_flat { Joining::Replace } else { Joining::Over });
    let call = Call::new(&SHADER, entries, Cover::of_footprint(&card.footprint, planner.frame));
    planner.step(call.with(flags_if([(MAPPED, card.picture.is_some())])), record)
}
