//! The manual: that it is up to date, and that its examples run.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Picture, root};

#[test]
fn the_reference_page_is_what_the_registry_prints() {
    let page = fs::read_to_string(root().join("docs/commands.md")).unwrap();
    assert!(page == flyby::reference(), "run: cargo run -- reference > docs/commands.md");
}

#[test]
fn every_script_in_the_manual_runs() {
    for page in [
        "language",
        "space",
        "scheme",
        "solids",
        "light",
        "drawing",
        "text-and-art",
        "inbetweens",
        "models",
        "by-hand",
        "molecules",
        "dna",
        "production",
        "workshop",
        "controls",
        "things",
        "timing",
        "graphs",
        "voice",
    ] {
        let text = fs::read_to_string(root().join(format!("docs/{page}.md"))).unwrap();
        let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix('\n'));
        let blocks = blocks.filter(|block| !block.starts_with("film.fly:"));
        assert!(blocks.map(run_example).count() > 1);
    }
}

#[test]
fn the_tutorial_typed_line_by_line_makes_its_film() {
    let text = fs::read_to_string(root().join("docs/tutorial.md")).unwrap();
    let mut project = crate::support::open("size 1920 1080\nfps 24\n\nshot one 96\n");
    let mut entry = String::new();
    for line in text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix('\n')).flat_map(str::lines) {
        entry += &format!("{line}\n");
        match project.command(&entry) {
            Err(error) if error.is_unfinished() => continue,
            result => drop(result.unwrap_or_else(|error| panic!("{entry}{error:#}"))),
        }
        entry.clear();
    }
    assert!(entry.is_empty() && project.warnings().is_empty(), "{:?}", project.warnings());
    assert_eq!(project.frames(), 240);
    project.set_size(96, 54).unwrap();
    for frame in [48, 130, 200] {
        assert!(Picture::of(&project, frame).light() > 20.0, "frame {frame} is dark");
    }
}

#[test]
fn every_example_film_runs_without_a_warning() {
    for name in crate::support::example_names() {
        let project = crate::support::example(&name);
        assert!(project.warnings().is_empty(), "{name}: {}", project.warnings()[0]);
    }
}

#[test]
fn every_template_runs_without_a_warning() {
    let folder = root().join("assets/templates");
    for template in ["fly-by.fly", "graph.fly", "drawing.fly", "upright.fly", "molecule/film.fly"] {
        run_example(&fs::read_to_string(folder.join(template)).unwrap());
    }
}

#[test]
fn every_example_in_the_reference_runs_and_renders() {
    let reference = flyby::reference();
    let examples = reference.split("```\n").skip(1).step_by(2);
    let edits = reference.split("## Editing").nth(1).unwrap().split("\n## ").next().unwrap();
    let run = |example| match edits.contains(&format!("```\n{example}```")) {
        true => drop(crate::support::open("").command(example).unwrap_or_else(|error| panic!("{example}: {error}"))),
        false => run_example(example),
    };
    assert_eq!(examples.map(run).count(), reference.matches("\n### ").count());
}

/// A script, and the files that the manual's examples name.
pub fn sample_files(script: &str) -> BTreeMap<String, Vec<u8>> {
    let samples = fs::read_dir(root().join("docs/samples")).unwrap().map(Result::unwrap);
    let samples = samples.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()));
    samples.chain([("film.fly".into(), script.into())]).collect()
}

fn run_example(example: &str) {
    let mut project =
        flyby::Project::open(sample_files(example), "film.fly").unwrap_or_else(|error| panic!("{example}: {error:#}"));
    assert!(project.warnings().is_empty(), "{example}: {}", project.warnings()[0]);
    project.set_size(64, 36).unwrap();
    project.observe(project.frames() - 1).unwrap();
    assert_eq!(Picture::of(&project, project.frames() - 1).pixels().len(), 64 * 36);
}
