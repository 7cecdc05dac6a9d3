//! The command line destroys no file, and leaves none half made.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::command_line::Workshop;
use crate::support::{assert_close, png};

const FILM: &str = "size 64 36\nshot a 4\ndisc (+ 100 (* 40 frame))";
const ENDLESS: &str = "size 320 180\nshot a 90000\ndisc (+ 100 (/ frame 500))";

impl Workshop {
    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn errors(&self, arguments: &str) -> (bool, String) {
        let result = self.run(arguments);
        (result.status.success(), String::from_utf8_lossy(&result.stderr).into())
    }

    fn start(&self, arguments: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flyby"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

fn wait_for(is_ready: impl Fn() -> bool) {
    assert!((0..6000).any(|_| is_ready() || (std::thread::sleep(Duration::from_millis(10)), false).1));
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

/// A limit on the size of files makes every write fail past it, as a full disk does, and needs no privilege.
#[test]
#[cfg(target_os = "linux")]
fn a_video_that_does_not_fit_is_an_error_and_the_old_one_stays() {
    let workshop = Workshop::with("size 160 90\nshot a 60\nnoise 20 seed frame");
    for name in ["v.mp4", "v.webm", "v.gif"] {
        fs::write(workshop.path(name), "old").unwrap();
        let line = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" render film.fly --out {name}");
        let result = Command::new("sh")
            .args(["-c", &line, env!("CARGO_BIN_EXE_flyby")])
            .current_dir(&workshop.0)
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&result.stderr).contains("cannot write"), "{name}");
        assert_eq!((result.status.code(), fs::read_to_string(workshop.path(name)).unwrap()), (Some(1), "old".into()));
    }
    assert_eq!(workshop.names("").len(), 4);
}

#[test]
fn no_output_replaces_a_source() {
    let workshop = Workshop::with("size 8 8\nuse a.png as a\nuse out/frame00000.png as b\ndraw a");
    let image = png(2, 2, |_, _| [7; 3]);
    fs::create_dir(workshop.path("out")).unwrap();
    fs::write(workshop.path("a.png"), &image).unwrap();
    fs::write(workshop.path("out/frame00000.png"), &image).unwrap();
    fs::write(workshop.path("m.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    for (line, file) in [
        ("pack film.fly --out film.fly", "film.fly"),
        ("compile m.obj --out film.fly", "film.fly"),
        ("compile m.obj --out m.obj", "m.obj"),
        ("render film.fly --out ./a.png", "a.png"),
        ("render film.fly --out out --overwrite", "out/frame00000.png"),
    ] {
        let before = fs::read(workshop.path(file)).unwrap();
        let (is_done, said) = workshop.errors(line);
        assert!(!is_done && said.contains("would be written over"), "{line}: {said}");
        assert_eq!(fs::read(workshop.path(file)).unwrap(), before);
    }
    for line in ["pack film.fly --out a.flyby", "compile m.obj", "render film.fly --out b.png"].repeat(2) {
        assert!(workshop.errors(line).0, "{line}");
    }
}

#[test]
fn a_retouched_frame_is_named_and_kept_aside_every_time() {
    let workshop = Workshop::with(FILM);
    let frames = workshop.render("out", "");
    for (level, kept) in [(9, "frame00002.png"), (99, "frame00002.2.png")] {
        let retouched = png(64, 36, |_, _| [level; 3]);
        fs::write(workshop.path("out/frame00002.png"), &retouched).unwrap();
        assert_eq!(workshop.run("verify out").stdout, b"frame 2 changed by hand\n");
        assert!(workshop.errors("assemble out --out v.gif").1.contains("1 frame as changed by hand"));
        assert!(workshop.errors("render film.fly --out out").1.contains("frame00002.png was changed by hand"));
        assert_eq!(fs::read(workshop.path("out/retouched").join(kept)).unwrap(), retouched);
        assert_eq!(workshop.render("out", ""), frames);
    }
}

#[test]
fn shards_of_other_films_or_sizes_cannot_share_a_folder() {
    let workshop = Workshop::with(ENDLESS);
    fs::write(workshop.path("other.fly"), ENDLESS.replace("100", "200")).unwrap();
    for (folder, other) in [("a", "other.fly"), ("b", "film.fly --size 32x18")] {
        let mut both = [("film.fly", 1), (other, 2)].map(|(film, shard)| {
            workshop.start(&format!("render {film} --out {folder} --shard {shard}/2 --threads 1"))
        });
        let mut ended = || both.iter_mut().filter_map(|child| child.try_wait().unwrap()).collect::<Vec<_>>();
        let status =
            (0..6000).find_map(|_| ended().pop().or_else(|| (std::thread::sleep(Duration::from_millis(10)), None).1));
        assert_eq!((status.unwrap().code(), ended().len()), (Some(1), 1));
        both.into_iter().for_each(kill);
    }

    // Nor may one follow the other, though a whole new round may have a new size.
    let workshop = Workshop::with(FILM);
    let shard = |options: &str| workshop.errors(&format!("render film.fly --out out --shard {options}")).0;
    assert!(shard("1/2") && !shard("2/2 --size 32x18") && shard("2/2"));
    assert!(shard("1/2 --size 32x18") && shard("2/2 --size 32x18") && workshop.errors("verify out").0);
}

#[test]
fn the_next_run_clears_what_a_killed_one_left_and_spares_a_live_one() {
    let workshop = Workshop::with(ENDLESS);
    let drafts = || workshop.names("").into_iter().filter(|name| workshop.path(name).join("output").exists()).count();
    let render = workshop.start("render film.fly --out v.mp4 --threads 1");
    wait_for(|| drafts() == 1);
    assert!(workshop.errors("render film.fly --out a.png --frames 0").0 && drafts() == 1);
    kill(render);
    wait_for(|| workshop.errors("render film.fly --out a.png --frames 0").0 && workshop.names("").len() == 2);

    workshop.render("out", "--frames 0");
    fs::write(workshop.path("out/.flyby/frame-2-of-3.0.part"), "half").unwrap();
    workshop.render("out", "--frames 0");
    assert!(workshop.names("out/.flyby").iter().all(|name| !name.ends_with(".part")));
}

#[test]
fn verify_mentions_frames_past_the_end() {
    let workshop = Workshop::with(FILM);
    workshop.render("out", "");
    fs::write(workshop.path("film.fly"), FILM.replace("a 4", "a 3")).unwrap();
    assert!(workshop.errors("verify out").1.contains("1 frame past this film's end"));
}

#[test]
fn a_frame_of_many_samples_shows_its_progress() {
    let lights: String = (0..16).map(|index| format!("light sun {index} 9 9 size 1\n")).collect();
    let spheres = "opacity 0.5\nrepeat i 1 32\ntranslate 0 0 -0.1\nsphere 2\nend";
    let workshop = Workshop::with(&format!("size 320 180\ncamera 0 0 6\nsamples 1024\n{lights}{spheres}"));
    let mut render = workshop.start("render film.fly --out a.png");
    let mut line = String::new();
    std::io::BufRead::read_line(&mut std::io::BufReader::new(render.stderr.take().unwrap()), &mut line).unwrap();
    kill(render);
    assert!(line.starts_with("0/1 frames, ") && line.ends_with("/1024 samples\n"), "{line}");
}

/// The left channel of a film's video, at 8000 samples a second, with its sound made by an expression of ffmpeg's.
fn heard(script: &str, source: &str) -> Vec<f32> {
    let workshop = Workshop::with(&format!("size 16 16\nfps 10\nuse s.wav as s\n{script}"));
    let ffmpeg =
        |words: &str| Command::new("ffmpeg").args(words.split(' ')).current_dir(&workshop.0).output().unwrap().stdout;
    ffmpeg(&format!("-f lavfi -i aevalsrc={source}:d=4 s.wav"));
    let (is_done, said) = workshop.errors("render film.fly --out v.mp4");
    assert!(is_done, "{said}");
    bytemuck::pod_collect_to_vec(&ffmpeg("-i v.mp4 -af pan=mono|c0=c0 -ar 8000 -f f32le -"))
}

fn amplitude(samples: &[f32], second: f64) -> f64 {
    let near = &samples[(second * 8000.0) as usize - 200..][..400];
    (2.0 * near.iter().map(|sample| f64::from(sample * sample)).sum::<f64>() / 400.0).sqrt()
}

#[test]
fn a_video_has_the_keyed_volume_and_every_channel_of_its_sound() {
    let tone = "0.5*sin(2*PI*440*t)";
    let keyed = heard("shot a 40\nkey v 0 1\nkey v 20 0.2 linear\nsound s volume v", tone);
    for (second, volume) in [(0.5, 0.8), (1.0, 0.6), (3.0, 0.2)] {
        assert_close(amplitude(&keyed, second), 0.5 * volume, 0.015);
    }
    // ITU-R BS.775 mixes a surround channel in at 3 dB down.
    let side = heard("shot a 40\nsound s", &format!("0|0|0|0|{tone}|0:c=5.1(side)"));
    assert_close(amplitude(&side, 2.0), 0.5 * 0.5f64.sqrt(), 0.015);
}

#[test]
#[cfg(target_os = "linux")]
fn half_an_hour_of_stereo_opens_without_being_read() {
    let workshop = Workshop::with("size 16 16\nuse long.wav as long\nshot a 10\nsound long");
    let bytes: u32 = 1800 * 48_000 * 4;
    let word = u32::to_le_bytes;
    let format = [word(16), [1, 0, 2, 0], word(48_000), word(192_000), [4, 0, 16, 0]].concat();
    fs::write(
        workshop.path("long.wav"),
        [b"RIFF", &word(36 + bytes)[..], b"WAVEfmt ", &format, b"data", &word(bytes)].concat(),
    )
    .unwrap();
    fs::File::options().write(true).open(workshop.path("long.wav")).unwrap().set_len(u64::from(44 + bytes)).unwrap();
    let line = "ulimit -d 200000; exec \"$0\" run film.fly";
    let result =
        Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_flyby")]).current_dir(&workshop.0).output().unwrap();
    assert!(String::from_utf8_lossy(&result.stderr).contains("plays to frame 43199"), "{result:?}");
}
