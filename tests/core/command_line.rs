//! The `flyby` program.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::support::{assert_close, root};

pub struct Workshop(pub TempDir);

impl Workshop {
    pub fn with(script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("film.fly"), script).unwrap();
        Self(folder)
    }

    pub fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flyby"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).output().unwrap()
    }

    /// The names and bytes of the files in `out` after a render.
    pub fn render(&self, out: &str, options: &str) -> Vec<(String, Vec<u8>)> {
        let result = self.run(format!("render film.fly --out {out} {options}").trim());
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        let entries = fs::read_dir(self.0.path().join(out)).unwrap().map(Result::unwrap);
        let mut files: Vec<_> = entries
            .filter(|entry| entry.path().is_file())
            .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()))
            .collect();
        files.sort();
        files
    }
}

#[test]
fn the_last_key_reaches_the_last_file() {
    let script = "size 100 1080\nbackground none\nkey x 0 0\nkey x 24 24\ntranslate x 0 0\ndisc 10";
    let files = Workshop::with(script).render("out", "--frames 0..24");
    assert_eq!((files.len(), files[24].0.as_str()), (25, "frame00024.png"));
    let last = image::load_from_memory(&files[24].1).unwrap().into_rgba8();
    let sum = |weight: fn(u32) -> f64| {
        last.enumerate_pixels().map(|(x, _, pixel)| weight(x) * f64::from(pixel[3])).sum::<f64>()
    };
    assert_close(sum(|x| f64::from(x) + 0.5 - 50.0) / sum(|_| 1.0), 24.0, 0.01);
}

#[test]
fn threads_and_shards_do_not_change_a_byte() {
    let workshop = Workshop::with(&fs::read_to_string(root().join("assets/films/saturn.fly")).unwrap());
    let part = "--frames 100..105 --size 213x121";
    let alone = workshop.render("one", &format!("{part} --threads 1"));
    assert!(workshop.render("five", &format!("{part} --threads 5")) == alone);
    assert_eq!(workshop.render("shards", &format!("{part} --shard 2/2")).len(), 3);
    assert!(workshop.render("shards", &format!("{part} --shard 1/2")) == alone);
    assert_eq!(image::load_from_memory(&alone[0].1).unwrap().into_rgb8().dimensions(), (213, 121));
}

#[test]
fn run_prints_only_what_the_script_prints() {
    let result = Workshop::with("key unused 3 1\nprint 1 \"two\"").run("run film.fly");
    assert_eq!((result.status.code(), &result.stdout[..]), (Some(0), &b"1 two\n"[..]));
    assert!(String::from_utf8_lossy(&result.stderr).starts_with("film.fly:1:14: warning: "));
}

#[test]
fn a_mistake_exits_with_1_and_says_why() {
    let cases = [
        ("disc", "run film.fly", "film.fly:1:5: disc needs RADIUS"),
        ("", "run other.fly", "cannot read other.fly"),
        ("", "dump film.fly --frame 3", "there is no frame 3"),
        ("", "render film.fly --out x --size 9000x10", "8192"),
        ("", "render film.fly --out x --shard 0/2", "K from 1 to N"),
        ("", "render film.fly --out film.fly", "cannot make the folder"),
    ];
    for (script, arguments, cause) in cases {
        let result = Workshop::with(script).run(arguments);
        assert_eq!((result.status.code(), result.stdout.len()), (Some(1), 0), "{arguments}");
        assert!(String::from_utf8_lossy(&result.stderr).contains(cause), "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_the_folder() {
    let workshop = Workshop::with("load link.fly");
    let other = Workshop::with("print 1");
    std::os::unix::fs::symlink(other.0.path().join("film.fly"), workshop.0.path().join("link.fly")).unwrap();
    assert!(String::from_utf8_lossy(&workshop.run("run film.fly").stderr).contains("leads out of the film's folder"));
}

#[test]
fn bench_prints_its_figure_as_json() {
    let result = Workshop::with("size 64 36\ndisc 100").run("bench film.fly --threads 1 --json");
    let figures: serde_json::Value = serde_json::from_slice(&result.stdout).unwrap();
    assert!(figures["ms_per_frame"].as_f64().unwrap() > 0.0 && figures["threads"] == 1);
}
