//! Transitions, formats, the render log and shards. ffmpeg reads the videos back.

use std::fs;
use std::process::{Command, Stdio};

use crate::command_line::Workshop;
use crate::support::{Picture, assert_close, mistake, open, render};

const MOVING: &str = "size 96 54\nshot one 130\ntranslate (- (* 8 frame) 500) 0 0\ndisc 200";

impl Workshop {
    /// What a run that must succeed says on standard error.
    pub fn said(&self, arguments: &str) -> String {
        let result = self.run(arguments);
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        String::from_utf8(result.stderr).unwrap()
    }

    pub fn refused(&self, arguments: &str) -> String {
        let result = self.run(arguments);
        assert_eq!(result.status.code(), Some(1), "{arguments}");
        String::from_utf8([result.stdout, result.stderr].concat()).unwrap()
    }

    fn tool(&self, line: &str) -> Vec<u8> {
        let (program, arguments) = line.split_once(' ').unwrap();
        let result =
            Command::new(program).args(["-v", "error"]).args(arguments.split(' ')).current_dir(self.0.path()).output();
        let result = result.expect("these tests need ffmpeg");
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        result.stdout
    }

    fn probe(&self, file: &str, entries: &str) -> String {
        String::from_utf8(
            self.tool(&format!("ffprobe -select_streams v -count_frames -show_entries {entries} -of csv=p=0 {file}")),
        )
        .unwrap()
        .trim()
        .into()
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_dissolve_mixes_the_levels_of_two_shots() {
    let film =
        open("size 32 18\nshot one 4\nbackground lime\nshot two 9\nbackground none\ndissolve 3\ncolor red\ndisc 200");
    let middle = Picture::of(&film, 5);
    assert_eq!([middle.at(0.0, 0.0), middle.at(700.0, 0.0)], [[128, 128, 0, 255], [0, 255, 0, 128]]);
    assert_eq!([3, 7].map(|frame| Picture::of(&film, frame).at(0.0, 0.0)), [[0, 255, 0, 255], [255, 0, 0, 255]]);
    assert!(render(&film.frame(4).unwrap().dump().unwrap()) == Picture::of(&film, 4));
}

#[test]
fn fades_reach_their_colour_and_overlays_run_across_them() {
    let film = open(
        "size 32 18\nshot one 10\nfade in 4\nfade out 2 color blue\ndisc 400\nshot two 10\n\
         overlay from 9 to 14\nfade out 4\nkey x 0 -600\nkey x 1 600\ntranslate x 0 0\ndisc 200\nend\n\
         underlay to 4\ncolor red\ndisc 900\nend",
    );
    let at = |frame, x| Picture::of(&film, frame).at(x, 0.0)[..3].to_vec();
    assert_eq!([0, 2, 4, 9].map(|frame| at(frame, 0.0)), [[0; 3], [128; 3], [255; 3], [0, 0, 255]]);
    assert_eq!([4, 5, 9, 10].map(|frame| at(frame, -600.0)), [[255, 0, 0], [0; 3], [255; 3], [0; 3]]);
    assert_eq!([10, 12, 15].map(|frame| at(frame, 600.0)), [[255; 3], [128; 3], [0; 3]]);
    assert!(mistake("overlay\nshot a\nend").contains("whole film"));
}

#[test]
fn twos_hold_each_picture() {
    let ones = open(MOVING);
    let twos = open(&format!("{MOVING}\ntwos"));
    assert_eq!(
        [6, 7, 8].map(|frame| twos.frame(frame).unwrap().hash()),
        [6, 6, 8].map(|frame| ones.frame(frame).unwrap().hash())
    );
}

#[test]
fn the_order_halves_its_gaps() {
    let order = flyby::binary_order(10..=140);
    assert_eq!(order[..9], [10, 74, 138, 42, 106, 26, 58, 90, 122]);
    assert!(order.len() == 131 && order[66..].iter().all(|frame| frame % 2 == 1));
}

#[test]
fn presets_and_ratios_set_the_format() {
    let sizes = ["720p", "4K", "square", "4k upright"].map(|words| open(&format!("size {words}")).size());
    assert_eq!(sizes, [(1280, 720), (3840, 2160), (1080, 1080), (2160, 3840)]);
    let shop = Workshop::with("size 1067 601\nfps 30000/1001\nshot one 3");
    shop.said("render film.fly --out a.mp4");
    assert_eq!(shop.probe("a.mp4", "stream=width,height,r_frame_rate,nb_read_frames"), "1068,602,30000/1001,3");
}

#[test]
fn stills_keep_their_depth_and_alpha() {
    let shop = Workshop::with("size 32 18\nbackground none\nshot one 20\nopacity 0.3\ncolor red\ndisc 400");
    let still = |options: &str| {
        shop.said(&format!("render film.fly --out a.png {options}"));
        image::load_from_memory(&shop.get("a.png")).unwrap()
    };
    let deep = still("--frames 3 --depth 16").as_rgba16().unwrap().get_pixel(16, 9).0;
    assert!(deep[0] == 65535 && deep[3].abs_diff(19661) <= 1);
    let over_black = 0.3;
    assert_close(
        still("--frames 3 --depth 16 --alpha off").as_rgb16().unwrap().get_pixel(16, 9)[0].into(),
        over_black * 65535.0,
        1.0,
    );
    assert_close(
        still("--frames 3 --alpha off").as_rgb8().unwrap().get_pixel(16, 9)[0].into(),
        over_black * 255.0,
        1.0,
    );
    assert_eq!(still("--contact-sheet 6").to_rgb8().dimensions(), (3 * 40 + 8, 2 * 26 + 8));
    assert!(shop.refused("render film.fly --out a.png").contains("--frames N"));
}

#[test]
fn video_keeps_its_colours_and_states_its_matrix() {
    let colors = [[255, 0, 0], [0, 0xbd, 0xf2], [128; 3], [0; 3], [255; 3]];
    let patch = |([r, g, b], at): (&[u8; 3], i32)| {
        format!("push\ncolor #{r:02x}{g:02x}{b:02x}\ntranslate {} 0 0\ndisc 500\npop\n", 1080 * at)
    };
    let shop =
        Workshop::with(&format!("size 320 64\nshot one 2\n{}", colors.iter().zip(-2..).map(patch).collect::<String>()));
    for file in ["a.mp4", "a.webm"] {
        shop.said(&format!("render film.fly --out {file}"));
        assert_eq!(shop.probe(file, "stream=color_range,color_space"), "tv,bt709");
        let pixels = shop
            .tool(&format!("ffmpeg -i {file} -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -"));
        for (color, at) in colors.iter().zip(0..) {
            let found = &pixels[3 * (32 * 320 + 32 + 64 * at)..][..3];
            assert!(found.iter().zip(color).all(|(a, b)| a.abs_diff(*b) <= 3), "{file}: {found:?}");
        }
    }
}

#[test]
fn a_second_of_gif_lasts_a_second() {
    for rate in [24, 30, 60] {
        let shop = Workshop::with(&format!("fps {rate}\n{}", MOVING.replace("130", &rate.to_string())));
        shop.said("render film.fly --out a.gif");
        let delays: Vec<u32> =
            shop.probe("a.gif", "packet=duration").lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!((delays.len(), delays.iter().sum::<u32>()), (rate.min(50), 100));
        assert!(delays.iter().all(|&delay| delay >= 2));
    }
}

#[test]
fn sound_stays_with_its_picture_when_frames_are_reused() {
    let film = |second: u32| {
        format!(
            "size 16 16\nuse click.wav as click\nshot dark {}\nshot flash {}\nsound click skip 1\nopacity (if (= frame 0) 1 0)\ndisc 900",
            24 * second,
            720 - 24 * second
        )
    };
    let shop = Workshop::with("");
    shop.tool("ffmpeg -f lavfi -i aevalsrc=0.5*between(t\\,1\\,1.02)*sin(6000*t):d=1.5:s=44100 click.wav");
    for (second, file) in [(29, "a.mp4"), (28, "a.webm")] {
        shop.put("film.fly", film(second));
        assert_eq!(shop.said("render film.fly --out out").contains("2 rendered, 718 up to date"), second == 28);
        shop.said(&format!("assemble out --out {file}"));
        let flash = shop
            .tool(&format!("ffmpeg -i {file} -vsync 0 -f rawvideo -pix_fmt gray -"))
            .iter()
            .position(|&level| level > 128)
            .unwrap()
            / 256;
        let samples = shop.tool(&format!("ffmpeg -i {file} -af pan=mono|c0=FR -ar 24000 -f u8 -"));
        assert_eq!(flash, 24 * second as usize);
        assert_close(samples.iter().position(|&sample| sample > 170).unwrap() as f64 / 1000.0, flash as f64, 0.5);
        assert_close(samples.len() as f64 / 24000.0, 30.0, 0.05);
    }
    let whole = shop.get("a.mp4");
    shop.put("click.wav", "ffconcat version 1.0\nfile video");
    assert!(shop.refused("render film.fly --out a.mp4").contains("\"click.wav\" cannot be used: it is damaged"));
    assert!(shop.get("a.mp4") == whole);
}

#[test]
fn a_render_that_is_killed_goes_on_to_the_same_files() {
    let shop = Workshop::with(&MOVING.replace("96 54", "480 270"));
    let mut random = fastrand::Rng::with_seed(1981);
    let clean = shop.render("clean", "");
    let written = || fs::read_dir(shop.0.path().join("out")).map_or(0, Iterator::count);
    for _ in 0..6 {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flyby"));
        let enough = written() + random.usize(1..12);
        let mut child = command
            .args(["render", "film.fly", "--out", "out"])
            .current_dir(shop.0.path())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while written() < enough && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    let done = written() - 1;
    assert!(shop.said("render film.fly --out out").contains(&format!(" {done} up to date")));
    assert!(shop.render("out", "") == clean);
}

#[test]
fn verify_finds_what_a_render_then_mends() {
    let shop = Workshop::with(MOVING);
    let clean = shop.render("out", "--prefix a_ --size 64x36");
    shop.said("verify out");
    shop.put("out/a_00007.png", &clean[7].1[..60]);
    (20..23).for_each(|frame| fs::remove_file(shop.0.path().join(format!("out/a_000{frame}.png"))).unwrap());
    shop.put("film.fly", format!("{MOVING}\noverlay from 129\ntext \"End\"\nend"));
    assert!(shop.refused("verify out").starts_with("frame 7 damaged\nframes 20..22 missing\nframe 129 out of date\n"));
    assert!(shop.said("assemble out --out draft.mp4").contains("in place of 5 frames"));
    assert_eq!(shop.probe("draft.mp4", "stream=nb_read_frames"), "130");

    assert!(shop.said("render film.fly --out out --prefix a_ --size 64x36").contains("5 rendered"));
    assert!(
        shop.said("render film.fly --out out --prefix a_ --size 64x36 --frames 3..5 --redo").contains("3 rendered")
    );
    assert!(shop.render("out", "--prefix a_ --size 64x36")[..129] == clean[..129]);
}

#[test]
fn frames_of_another_film_are_left_alone() {
    let shop = Workshop::with(MOVING);
    let first = shop.render("out", "");
    shop.put("other.fly", "size 8 8");
    assert!(shop.refused("render other.fly --out out").contains("another film"));
    assert!(shop.render("out", "") == first);
    shop.said("render other.fly --out out --overwrite");
    shop.said("render other.fly --out out");
    assert!(shop.refused("render film.fly --out out").contains("1 frame of another film"));
    fs::remove_dir_all(shop.0.path().join("out/.flyby")).unwrap();
    assert!(shop.refused("render film.fly --out out").contains("130 frames"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_or_a_missing_ffmpeg_destroys_nothing() {
    let shop = Workshop::with(MOVING);
    let first = shop.render("out", "--frames 0");
    std::os::unix::fs::symlink("/dev/full", shop.0.path().join("out/.flyby/frame-1-of-1.0.part")).unwrap();
    assert!(shop.refused("render film.fly --out out --size 20x20 --threads 1").contains("No space left"));
    assert!(shop.get("out/frame00000.png") == first[0].1);
    assert!(shop.refused("render film.fly --out /proc/self").contains("cannot write to"));

    let mut command = Command::new(env!("CARGO_BIN_EXE_flyby"));
    let result = command
        .args(["render", "film.fly", "--out", "a.mp4"])
        .current_dir(shop.0.path())
        .env("PATH", "/nowhere")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&result.stderr).contains("apt install ffmpeg"));
}

#[cfg(unix)]
#[test]
fn job_scripts_keep_odd_names_as_text() {
    let shop = Workshop::with(MOVING);
    let out = "it's$(touch${IFS}x)";
    shop.said(&format!("farm film.fly --out {out} --prefix=-$0 --shards 2 --video a;b.gif --dry-run"));
    for (script, shard) in [("render", "2"), ("render", "1"), ("finish", "")] {
        let mut shell = Command::new("sh");
        shell.arg(format!("{out}/.flyby/{script}.sh")).env("SLURM_ARRAY_TASK_ID", shard).current_dir(shop.0.path());
        assert!(shell.output().unwrap().status.success());
    }
    assert!(
        shop.get("a;b.gif").starts_with(b"GIF")
            && shop.get(&format!("{out}/-$000129.png")) == shop.render("clean", "")[129].1
    );
    assert!(!shop.0.path().join("x").exists());
}

#[test]
fn what_runs_past_an_end_gets_a_warning() {
    let warning = |lines: &str| {
        let script = format!("use a.wav as a\nshot one 24\nshot two 24\n{lines}");
        let film = crate::support::open_with(&script, &[("a.wav", &crate::support::silence(16000))]);
        film.warnings().iter().map(ToString::to_string).collect::<String>()
    };
    for (lines, expected) in [
        ("dissolve 30", "never ends"),
        ("fade out 30", "never ends"),
        ("overlay from 40 to 60\ndisc 9\nend", "run to frame 60"),
        ("sound a", "plays to frame 71"),
        ("sound a at 30", "starts on frame 54"),
        ("sound a skip 3", "lasts 2 seconds"),
    ] {
        assert!(warning(lines).contains(expected), "{lines}: {}", warning(lines));
    }
    assert_eq!(warning("sound a fade 6\ndissolve 24"), "");
}

#[test]
fn a_part_of_a_folder_is_not_redone_at_another_size() {
    let shop = Workshop::with("size 16 16\nshot one 4\ndisc frame");
    shop.said("render film.fly --out out");
    assert!(shop.refused("render film.fly --out out --frames 1 --size 32x32").contains("other options"));
    shop.said("verify out");
    shop.said("render film.fly --out out --size 32x32");
}

#[cfg(unix)]
#[test]
fn a_version_is_rendered_farmed_and_packed_with_its_own_files() {
    let script = |language| {
        format!(
            "size 96 54\nset language {language}\nshot one 3\ntext language size 400\nsubtitles (join language \".srt\")"
        )
    };
    let shop = Workshop::with(&script("\"en\""));
    shop.put("french.fly", script("\"fr\""));
    shop.put("en.srt", "1\n00:00:00,000 --> 00:00:01,000\nYes\n");
    shop.put("fr.srt", "1\n00:00:00,000 --> 00:00:01,000\nOui\n");
    shop.said("render french.fly --out wanted");
    let wanted = shop.get("wanted/frame00001.png");
    assert!(shop.render("out", "")[1].1 != wanted && shop.render("out", "--set language=fr")[1].1 == wanted);
    shop.said("verify out");

    shop.said("farm film.fly --out farmed --shards 1 --set language=fr --dry-run");
    let mut shell = Command::new("sh");
    shell.arg("farmed/.flyby/render.sh").env("SLURM_ARRAY_TASK_ID", "1").current_dir(shop.0.path());
    assert!(shell.output().unwrap().status.success() && shop.get("farmed/frame00001.png") == wanted);

    shop.said("pack film.fly --out both.flyby --set language=fr");
    shop.said("render both.flyby --out unpacked --set language=fr");
    assert!(shop.get("unpacked/frame00001.png") == wanted);

    shop.said("render film.fly --out clip.gif --set language=fr --subtitles beside");
    assert!(String::from_utf8(shop.get("clip.srt")).unwrap().contains("Oui"));
    let misspelt = shop.run("render film.fly --out no --set langauge=fr");
    assert!(String::from_utf8_lossy(&misspelt.stderr).contains("did you mean \"language\""));
}
