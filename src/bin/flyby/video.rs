//! Pipes frames to ffmpeg.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, Stdio};

use flyby::{Image, Project, Sound, gif_timing};
use rayon::ThreadPool;

use crate::work::{counted, in_order, progress};
use crate::{Result, report};

const COLORS: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
/// ffmpeg tells a format by the contents, and some formats name other files or addresses.
const SOUND_ONLY: &str = "-protocol_whitelist file -format_whitelist wav,mp3,ogg,flac,mov,aac";
const NO_FFMPEG: &str = "a video needs ffmpeg, which is not on the PATH; install it (apt install ffmpeg, brew install ffmpeg \
                         or winget install ffmpeg), or use Download video in the studio";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Mp4,
    Webm,
    Gif,
}

impl Format {
    pub fn of(out: &Path) -> Result<Self> {
        match &*out.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "mp4" => Ok(Self::Mp4),
            "webm" => Ok(Self::Webm),
            "gif" => Ok(Self::Gif),
            _ => Err(format!("{} is not a video; end its name with .mp4, .webm or .gif", out.display()).into()),
        }
    }
}

pub struct Video<'a> {
    pub project: &'a Project,
    pub frames: RangeInclusive<u32>,
    pub format: Format,
    pub out: &'a Path,
}

impl Video<'_> {
    /// Mixes the inputs after the first, and keeps the part that goes with the frames.
    fn mixing(&self, sounds: &[Sound]) -> String {
        let [from, to] =
            [*self.frames.start(), self.frames.end() + 1].map(|frame| f64::from(frame) / self.project.fps());
        let (mut graph, mut names) = (String::new(), String::new());
        for (&Sound { start, end, skip, fade, volume, .. }, input) in sounds.iter().zip(1..) {
            let fading =
                if fade > 0.0 { format!(",afade=out:st={}:d={fade}", end - start - fade) } else { String::new() };
            graph += &format!(
                "[{input}:a]aresample=48000,pan=stereo|FL=FL+FC+BL|FR=FR+FC+BR,asetpts=N/SR/TB,atrim={skip}:duration={},asetpts=N/SR/TB,volume={volume}{fading},adelay={}S:all=1,apad[s{input}];",
                end - start,
                (start * 48000.0).round()
            );
            names += &format!("[s{input}]");
        }
        format!("{graph}{names}amix={}:normalize=0,asetpts=N/SR/TB,atrim={from}:{to},asetpts=N/SR/TB", sounds.len())
    }

    /// Everything that it names is in `scratch`, under a name of ours.
    fn ffmpeg(&self, scratch: &Path, sounds: &[Sound], last_delay: u16) -> Result<Command> {
        let ((width, height), fps) = (self.project.size(), self.project.fps());
        let mut words = String::from("-v error -nostdin -f rawvideo ");
        words += &match self.format {
            Format::Gif => format!("-pix_fmt rgba -s {width}x{height} -framerate {} -i -", fps.min(50.0)),
            _ => format!(
                "-pix_fmt yuv420p {COLORS} -s {}x{} -framerate {fps} -i -",
                width.next_multiple_of(2),
                height.next_multiple_of(2)
            ),
        };
        for (sound, input) in sounds.iter().zip(1..) {
            fs::write(scratch.join(format!("sound-{input}")), &sound.bytes)?;
            words += &format!(" {SOUND_ONLY} -i sound-{input}");
        }
        if !sounds.is_empty() {
            words += &format!(" -filter_complex {}[mix] -map 0:v -map [mix] -b:a 160k", self.mixing(sounds));
        }
        words += &match self.format {
            Format::Mp4 => format!(" -c:v libx264 -crf 16 -c:a aac {COLORS} -movflags +faststart -f mp4"),
            Format::Webm => {
                format!(" -c:v libvpx-vp9 -crf 20 -b:v 0 -cpu-used 4 -row-mt 1 -c:a libopus {COLORS} -f webm")
            }
            // A palette for each frame, since one for all would have ffmpeg hold them all.
            Format::Gif => format!(
                " -vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4 -final_delay {last_delay} -f gif"
            ),
        };
        let mut command = Command::new("ffmpeg");
        command.args(words.split(' ')).arg("video").current_dir(scratch);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(scratch.join("errors"))?);
        Ok(command)
    }

    /// `source` gives the job that makes a frame's picture.
    pub fn encode<Job: FnOnce() -> Result<Image> + Send>(
        &self,
        pool: &ThreadPool,
        source: impl Fn(u32) -> Result<Job>,
    ) -> Result<()> {
        let (is_gif, unwritable) = (self.format == Format::Gif, |error: &dyn std::fmt::Display| {
            format!("cannot write {}: {error}", self.out.display())
        });
        let folder = self.out.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let scratch =
            tempfile::Builder::new().prefix(".flyby-").tempdir_in(folder).map_err(|error| match error.kind() {
                ErrorKind::NotFound => unwritable(&format!("there is no folder {}; make it first", folder.display())),
                kind => unwritable(&kind),
            })?;
        let (timing, sounds) = if is_gif {
            (gif_timing(self.frames.clone(), self.project.fps()), Vec::new())
        } else {
            (self.frames.clone().map(|frame| (frame, 0)).collect(), self.project.sounds())
        };
        let mut command = self
            .ffmpeg(scratch.path(), &sounds, timing.last().map_or(0, |it| it.1))
            .map_err(|error| unwritable(&error))?;
        let mut child = command.spawn().map_err(|error| {
            if error.kind() == ErrorKind::NotFound { NO_FFMPEG.into() } else { format!("cannot start ffmpeg: {error}") }
        })?;

        let (mut input, bar, mut is_refused) =
            (child.stdin.take().ok_or("ffmpeg takes no input")?, progress(timing.len())?, false);
        let pixels = move |image: Image| if is_gif { image.flattened().rgba().to_vec() } else { image.into_i420() };
        let jobs = timing.iter().map(|&(frame, _)| source(frame).map(|job| move || job().map(pixels)));
        let fed = in_order(pool, jobs, |bytes| {
            Ok(input.write_all(&bytes).inspect_err(|_| is_refused = true).map(|()| bar.inc(1))?)
        });
        drop((input, bar));
        if fed.is_err() && !is_refused {
            child.kill().and_then(|()| child.wait()).ok();
            return fed;
        }

        // ffmpeg may end well after it has failed to write.
        let (status, errors) = (child.wait()?, fs::read_to_string(scratch.path().join("errors")).unwrap_or_default());
        if !status.success() || is_refused || errors.contains("Error writing") || errors.contains("Error closing") {
            if let Some((sound, _)) = sounds.iter().zip(1..).find(|(_, input)| {
                errors.contains(&format!("sound-{input}:")) || errors.contains(&format!("sound-{input}."))
            }) {
                return Err(format!("the sound {:?} cannot be decoded; save it again as WAV or MP3", sound.path).into());
            }
            return Err(unwritable(&format!(
                "ffmpeg failed: {}",
                errors.lines().next().map_or(status.to_string(), Into::into)
            ))
            .into());
        }
        fs::rename(scratch.path().join("video"), self.out).map_err(|error| unwritable(&error))?;
        report(format_args!("{} in {}", counted(timing.len()), self.out.display()));
        Ok(())
    }
}
