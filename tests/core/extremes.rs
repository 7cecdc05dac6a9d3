//! Every command, given what no one should give it. In these builds a pixel that is not a number panics.

use std::panic::catch_unwind;
use std::sync::LazyLock;

use flyby::{Project, Renderer};
use rayon::prelude::*;

use crate::manual::sample_files;

const EXTREMES: [&str; 11] =
    ["0", "-1", "1e-30", "1e5", "1e9", "1e14", "1e30", "-1e30", "1e308", "+inf.0", "(* 1e200 1e200)"];
/// For each command, the lines in which several numbers are extreme at once.
const MIXTURES: usize = 12;

/// The command's line of its example, with each number in turn marked by `_`, and then with each option added.
fn templates(line: &str, usage: &str) -> Vec<String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let marked = |at: usize| [&words[..at], &["_"], &words[at + 1..]].concat().join(" ");
    let mut all: Vec<String> = (1..words.len().min(14)).map(marked).collect();
    for option in usage.split('[').skip(1).filter(|option| option.starts_with(char::is_lowercase)) {
        let option: Vec<&str> = option[..option.find(']').unwrap()].split(' ').collect();
        let value = |at: usize, place: usize| if at == place { "_" } else { "1" };
        let values = |place| (1..option.len()).map(|at| value(at, place)).collect::<Vec<_>>().join(" ");
        if !words.contains(&option[0]) {
            all.extend((1..option.len()).map(|place| format!("{line} {} {}", option[0], values(place))));
        }
    }
    all
}

/// Scripts made from one section of the reference.
fn cases(section: &str, random: &mut fastrand::Rng) -> Vec<String> {
    let name = section.lines().next().unwrap();
    let usage = section.split('`').nth(1).unwrap();
    let example = section.split("```\n").nth(1).unwrap();
    let Some(line) = example.lines().find(|line| line.split_whitespace().next() == Some(name)) else {
        return EXTREMES.iter().map(|extreme| format!("{name} {extreme} {extreme}")).chain([name.into()]).collect();
    };
    let words: Vec<&str> = line.split_whitespace().collect();
    let mut lines: Vec<String> = (1..words.len().min(8)).map(|count| words[..count].join(" ")).collect();
    lines.extend(
        templates(line, usage).iter().flat_map(|template| EXTREMES.map(|extreme| template.replace('_', extreme))),
    );
    for _ in 0..MIXTURES {
        let is_kept = |word: &str, chance: bool| chance || word.parse::<f64>().is_err();
        let mixed =
            words.iter().map(|&word| if is_kept(word, random.bool()) { word } else { EXTREMES[random.usize(..7)] });
        lines.push(mixed.collect::<Vec<_>>().join(" "));
    }
    lines.iter().map(|changed| example.replacen(line, changed, 1)).collect()
}

fn attempt(script: &str) -> Result<(), flyby::Error> {
    static RENDERER: LazyLock<Renderer> = LazyLock::new(Renderer::new);
    let mut project = Project::open(sample_files(""), "film.fly")?;
    project.command(script)?;
    project.set_size(32, 18)?;
    RENDERER.render(&project.frame(project.frames() / 2)?).map(drop)
}

#[test]
fn no_parameter_of_any_command_gives_a_panic_or_a_pixel_that_is_not_a_number() {
    let reference = flyby::reference();
    let mut random = fastrand::Rng::with_seed(1981);
    let scripts: Vec<String> =
        reference.split("\n### ").skip(1).flat_map(|section| cases(section, &mut random)).collect();
    let outcomes: Vec<_> = scripts.par_iter().map(|script| catch_unwind(|| attempt(script).is_ok()).ok()).collect();
    let faults: Vec<_> = scripts.iter().zip(&outcomes).filter(|entry| entry.1.is_none()).map(|entry| entry.0).collect();
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(outcomes.iter().filter(|outcome| **outcome == Some(true)).count() > 2000, "too few reach the renderer");
}
