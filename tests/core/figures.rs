//! Stick figures that a hand draws twice, in another order and in other strokes.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;

use crate::drawings::{Strokes, away, length, printed};
use crate::support::{Picture, open};

const NECK: usize = 0;
const SHOULDER: usize = 1;
const HIP: usize = 2;
/// Each bone runs from a joint to the one after its own index, and has a usual length and heading.
const BONES: [(usize, f64, f64); 10] = [
    (NECK, 40.0, -90.0),
    (SHOULDER, 170.0, -90.0),
    (SHOULDER, 95.0, -165.0),
    (3, 85.0, -165.0),
    (SHOULDER, 95.0, -15.0),
    (5, 85.0, -15.0),
    (HIP, 115.0, -118.0),
    (7, 110.0, -118.0),
    (HIP, 115.0, -62.0),
    (9, 110.0, -62.0),
];
/// The neck, the trunk, the arms and the legs, by their bones.
const LIMBS: [&[usize]; 6] = [&[0], &[1], &[2, 3], &[4, 5], &[6, 7], &[8, 9]];
const HEAD: f64 = 52.0;
/// How far a stroke may start or end from the joint that it means.
const MISS: f64 = 4.0;

fn within(random: &mut Rng, most: f64) -> f64 {
    (random.f64() * 2.0 - 1.0) * most
}

fn pose(random: &mut Rng) -> Vec<DVec2> {
    let lean = within(random, 15.0);
    let mut joints = vec![DVec2::new(within(random, 150.0), 200.0 + within(random, 40.0))];
    let mut swings = vec![0.0];
    for (index, &(from, length, heading)) in BONES.iter().enumerate() {
        let swing = match index {
            0 | 1 => 0.0,
            2 | 4 => within(random, 55.0),
            6 | 8 => within(random, 22.0),
            _ => swings[from] + within(random, if index < 6 { 75.0 } else { 40.0 }),
        };
        swings.push(swing);
        let step = DVec2::from_angle((heading + lean + swing).to_radians()) * length * (1.0 + within(random, 0.06));
        joints.push(joints[from] + step);
    }
    joints
}

/// A line through some places, with a slow wander, a tremor, and ends that miss.
fn wobbly(random: &mut Rng, places: &[DVec2]) -> Vec<DVec2> {
    let phases = [(); 2].map(|()| within(random, TAU));
    let misses = [(); 2].map(|()| DVec2::from_angle(within(random, TAU)) * random.f64() * MISS);
    let steps = |ends: &[DVec2]| {
        let count = (ends[0].distance(ends[1]) / 14.0).ceil() as usize;
        (0..count).map(|step| ends[0].lerp(ends[1], step as f64 / count as f64)).collect::<Vec<_>>()
    };
    let even: Vec<DVec2> = places.windows(2).flat_map(steps).chain(places.last().copied()).collect();
    let shaken = |(index, point): (usize, &DVec2)| {
        let wander = DVec2::from(phases.map(|phase| (phase + index as f64 * 0.45).sin())) * 1.5;
        let tremor = DVec2::new(within(random, 0.7), within(random, 0.7));
        *point + wander + tremor + misses[0].lerp(misses[1], index as f64 / (even.len() - 1) as f64)
    };
    even.iter().enumerate().map(shaken).collect()
}

/// The lines of a cel. The pen goes on through a joint or is lifted there, by chance.
fn drawn(random: &mut Rng, joints: &[DVec2]) -> String {
    let mut left: Vec<usize> = (0..BONES.len()).collect();
    let mut strokes: Vec<(Vec<DVec2>, &str)> = Vec::new();
    random.shuffle(&mut left);
    while let Some(bone) = left.pop() {
        let mut way = vec![BONES[bone].0, bone + 1];
        for _ in 0..2 {
            while let Some(next) = left.iter().position(|&bone| [BONES[bone].0, bone + 1].contains(&way[way.len() - 1]))
            {
                if random.f64() < 0.3 {
                    break;
                }
                let next = left.remove(next);
                way.push(BONES[next].0 + next + 1 - way[way.len() - 1]);
            }
            way.reverse();
        }
        strokes.push((wobbly(random, &way.iter().map(|&joint| joints[joint]).collect::<Vec<_>>()), ""));
    }
    // The head is closed, or has a gap, or overshoots its start.
    let centre = joints[NECK] + (joints[NECK] - joints[SHOULDER]).normalize() * HEAD;
    let (turns, closed) = [(23.0 / 24.0, "closed"), (0.94, ""), (1.05, "")][random.usize(..3)];
    let start = within(random, TAU);
    let round: Vec<DVec2> =
        (0..=23).map(|step| centre + DVec2::from_angle(start + TAU * turns * f64::from(step) / 23.0) * HEAD).collect();
    strokes.push((wobbly(random, &round), closed));
    random.shuffle(&mut strokes);
    let line = |(mut points, closed): (Vec<DVec2>, &str)| {
        if random.bool() {
            points.reverse();
        }
        let numbers: String = points.iter().map(|point| format!(" {:.1} {:.1}", point.x, point.y)).collect();
        format!("stroke{numbers} smooth width 8 {closed}\n")
    };
    strokes.into_iter().map(line).collect()
}

/// The two poses' joints, and a film that goes from one to the other in twelve frames.
pub fn figure(seed: u64) -> ([Vec<DVec2>; 2], String) {
    let mut random = Rng::with_seed(seed);
    let poses = [pose(&mut random), pose(&mut random)];
    let [a, b] = poses.each_ref().map(|joints| drawn(&mut random, joints));
    (poses, format!("cel a\n{a}end\ncel b\n{b}end\nsequence s\npose 0 a\npose 12 b\nend\n"))
}

/// A point of the ink: its stroke, and an index there that may lie between two points.
type Mark = (usize, f64);

fn at(strokes: &Strokes, (stroke, index): Mark) -> DVec2 {
    let points = &strokes[stroke];
    points[index as usize].lerp(points[(index as usize + 1).min(points.len() - 1)], index.fract())
}

/// Follows the ink that lies on each bone in the first pose, and says how that goes wrong.
fn fault(seed: u64) -> Option<String> {
    let (poses, film) = figure(seed);
    // Just beside the keys and on to the middle, the strokes and their points are the same. Later ones are in the second key's order.
    let asked =
        |frames: [f64; 7]| printed(&(film.clone() + &frames.map(|frame| format!("strokes s {frame}\n")).concat()));
    let halves =
        [asked([1e-6, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), asked([12.0 - 1e-6, 11.0, 10.0, 9.0, 8.0, 7.0, 6.000_001])];
    let size = |joints: &[DVec2], limb: &[usize]| {
        limb.iter().map(|&bone| joints[BONES[bone].0].distance(joints[bone + 1])).sum::<f64>()
    };
    let mut middles = Vec::new();
    for (frames, joints) in halves.iter().zip(&poses) {
        let marks = frames[0].iter().enumerate().flat_map(|(stroke, points)| {
            (0..4 * (points.len() - 1) + 1).map(move |quarter| (stroke, quarter as f64 / 4.0))
        });
        let marks: Vec<Mark> = marks.collect();
        let heading = |(stroke, index): Mark| {
            at(&frames[0], (stroke, (index + 2.0).min(frames[0][stroke].len() as f64 - 1.0)))
                - at(&frames[0], (stroke, (index - 2.0).max(0.0)))
        };
        // Where limbs cross, the ink that runs along a bone is that bone's.
        let on_bone = |bone: usize, share: f64| {
            let from = joints[BONES[bone].0];
            let to = joints[bone + 1];
            let off = |mark: &&Mark| {
                let across = heading(**mark).normalize_or_zero().perp_dot((to - from).normalize()).abs();
                (1e3 * (at(&frames[0], **mark).distance(from.lerp(to, share)) + 8.0 * across)) as u64
            };
            *marks.iter().min_by_key(off).unwrap()
        };
        let chain = |limb: &[usize]| -> Vec<Mark> {
            limb.iter().flat_map(|&bone| [0.0, 0.3, 0.7, 1.0].map(|share| on_bone(bone, share))).collect()
        };
        let chains = LIMBS.map(chain);
        let measured = |strokes: &Strokes, chain: &[Mark]| {
            length(&chain.iter().map(|&mark| at(strokes, mark)).collect::<Vec<_>>())
        };
        for (frame, strokes) in frames.iter().enumerate().skip(1) {
            for (limb, chain) in LIMBS.iter().zip(&chains).skip(1) {
                let [a, b] = poses.each_ref().map(|joints| size(joints, limb));
                let now = measured(strokes, chain) - measured(&frames[0], chain) + size(joints, limb);
                if now < 0.85 * a.min(b) || now > 1.15 * a.max(b) {
                    return Some(format!(
                        "limb {limb:?} is {now:.0} long, {frame} frames from a key, between {a:.0} and {b:.0}"
                    ));
                }
            }
            for (joint, limbs) in [(SHOULDER, &[1, 2, 3][..]), (HIP, &[4, 5][..])] {
                let trunk = at(strokes, if joint == HIP { chains[1][3] } else { chains[0][3] });
                if let Some(limb) =
                    limbs.iter().find(|&&limb| at(strokes, chains[limb][0]).distance(trunk) > 5.0 * MISS)
                {
                    return Some(format!("limb {limb} has left its joint, {frame} frames from a key"));
                }
            }
            if pieces(strokes) > 1 {
                return Some(format!("the figure is in pieces, {frame} frames from a key"));
            }
        }
        middles.push(chains.map(|chain| at(&frames[6], chain[chain.len() - 1])));
    }
    // The two halves must have followed the same limbs, though left may have become right.
    let is_found = |limbs: [usize; 2], limb: usize| {
        limbs.iter().any(|&other| middles[0][limb].distance(middles[1][other]) < 6.0 * MISS)
    };
    let swapped = [[2, 3], [4, 5]].into_iter().find(|&limbs| !limbs.iter().all(|&limb| is_found(limbs, limb)));
    swapped.map(|limbs| format!("limbs {limbs:?} turn into others"))
}

/// Into how many parts the ink falls, if ends that miss by no more than a hand does count as joined.
fn pieces(strokes: &Strokes) -> usize {
    let reaches = |a: usize, b: usize| strokes[a].iter().any(|point| away(*point, &strokes[b..=b]) < 3.0 * MISS);
    let meet = |a: usize, b: usize| reaches(a, b) || reaches(b, a);
    let mut labels: Vec<usize> = (0..strokes.len()).collect();
    for (a, b) in (0..strokes.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| meet(a, b)) {
        let old = labels[a];
        let new = labels[b];
        labels.iter_mut().filter(|label| **label == old).for_each(|label| *label = new);
    }
    labels.into_iter().collect::<BTreeSet<_>>().len()
}

#[test]
fn limbs_stay_joined_and_keep_their_lengths_however_the_strokes_are_cut() {
    let faults: Vec<String> = (0..100).filter_map(|seed| Some(format!("figure {seed}: {}", fault(seed)?))).collect();
    println!("{} of 100 figures fail\n{}", faults.len(), faults.join("\n"));
    assert!(faults.len() <= 5);
}

#[test]
fn a_figure_does_not_jump_at_its_keys() {
    for seed in 0..6 {
        let film = open(&format!(
            "size 540 540\nbackground none\n{}set f 0\nkey f 0 0\nkey f 1 0.001\nkey f 2 11.999\nkey f 3 12\ndraw s frame f",
            figure(seed).1
        ));
        for [key, beside] in [[0, 1], [3, 2]] {
            let [key, beside] = [key, beside].map(|frame| Picture::of(&film, frame));
            let differ = key.pixels().iter().zip(beside.pixels()).filter(|(a, b)| a[3].abs_diff(b[3]) > 128).count();
            assert!(differ < 12, "figure {seed}: {differ} pixels");
        }
    }
}

#[test]
#[ignore = "it takes a minute; run it after a change of the matcher's weights"]
fn a_thousand_other_figures_do_as_well() {
    let faults = (100..1100).filter_map(fault).count();
    println!("{faults} of 1000 figures fail");
    assert!(faults <= 50);
}

/// A body with a head, two eyes and two legs, moved by so much. With `whole`, the body is one stroke.
fn animal(x: f64, swing: f64, whole: bool) -> String {
    let body = if whole {
        "stroke -200 0 0 90 200 0 0 -90 closed smooth".to_owned()
    } else {
        "stroke -200 0 -130 66 0 90 130 66 200 0 smooth\nstroke -200 0 -130 -66 0 -90 130 -66 200 0 smooth".to_owned()
    };
    let legs = format!("stroke -70 -92 {} -240\nstroke 70 -92 {} -240", -70.0 - swing, 70.0 + swing);
    format!("translate {x} 0 0\n{legs}\ncircle 290 0 88\ncircle 260 20 12\ncircle 325 20 12\n{body}\n")
}

fn halfway(a: &str, b: &str, hints: &str) -> Strokes {
    printed(&format!("cel a\n{a}end\ncel b\n{b}end\nsequence s\npose 0 a\npose 2 b\n{hints}\nend\nstrokes s 1"))
        .remove(0)
}

#[test]
fn pinned_legs_stay_on_their_body() {
    for hints in ["", "pair 1 1", "pair 1 1\npair 2 2", "pair 1 2\npair 2 1"] {
        let strokes = halfway(&animal(0.0, -40.0, true), &animal(300.0, 90.0, false), hints);
        let bulk: Strokes = strokes.iter().filter(|stroke| length(stroke) > 400.0).cloned().collect();
        for leg in strokes.iter().filter(|stroke| (140.0..190.0).contains(&length(stroke))) {
            let ends = [leg[0], leg[leg.len() - 1]].map(|end| away(end, &bulk));
            assert!(ends[0].min(ends[1]) < 20.0, "{hints}: {ends:?}");
        }
        assert_eq!(strokes.iter().filter(|stroke| (140.0..190.0).contains(&length(stroke))).count(), 2, "{hints}");
    }
}

#[test]
fn an_eye_stays_an_eye_when_whiskers_are_added_beside_it() {
    let whiskers = "stroke 335 8 420 25\nstroke 335 -10 420 -25\n";
    let strokes = halfway(&animal(0.0, -40.0, true), &(animal(300.0, 90.0, false) + whiskers), "");
    let is_eye =
        |stroke: &&Vec<DVec2>| stroke[0] == stroke[stroke.len() - 1] && (length(stroke) - 12.0 * TAU).abs() < 3.0;
    assert_eq!(strokes.iter().filter(is_eye).count(), 2);
}

#[test]
fn a_leg_that_is_drawn_much_shorter_stays_on_its_body() {
    let folded = animal(300.0, 90.0, false).replace("stroke 70 -92 160 -240", "stroke 130 -128 85 -128 70 -92");
    let strokes = halfway(&animal(0.0, 90.0, true), &folded, "");
    let bulk: Strokes = strokes.iter().filter(|stroke| length(stroke) > 400.0).cloned().collect();
    let leg = strokes.iter().find(|stroke| (115.0..140.0).contains(&length(stroke))).unwrap();
    let ends = [leg[0], leg[leg.len() - 1]];
    let hip = if ends[0].y > ends[1].y { ends[0] } else { ends[1] };
    assert!(away(hip, &bulk) < 20.0 && hip.distance(DVec2::new(220.0, -92.0)) < 20.0, "{ends:?}");
}
