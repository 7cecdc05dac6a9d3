//! Pipes frames to ffmpeg.

use std::fs;
use std::io::{
    ErrorKind, Write, {self},
};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, Stdio};

use flyby::{Image, Project, Renderer, Sound, gif_timing};
use rayon::ThreadPool;

use crate::draft::{
    Draft, unwritable, {self},
};
use crate::work::{counted, in_order, with_progress};
use crate::{Result, report};

const COLORS: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
/// ffmpeg tells a format by the contents, and some formats name other files or addresses.
const SOUND_ONLY: &str = "-protocol_whitelist file -format_whitelist wav,mp3,ogg,flac,mov,aac";
/// Any channels are mixed down to two, and a single one goes to both at its full level.
const STEREO: &str = "aformat=sample_fmts=fltp,aresample=48000,aformat=sample_fmts=fltp:channel_layouts=mono|stereo,pan=stereo|FL=FL+FC|FR=FR+FC";
/// The samples a second of a file that holds a sound's envelope.
const GAIN_RATE: f64 = 1000.0;
/// ffmpeg may end well after it has said one of these.
const FAILURES: [&str; 5] = ["Error writing", "Error closing", "Error muxing", "No space left", "quota exceeded"];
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

/// A sound's envelope as raw samples, which run on a second past its last point.
fn gains(sound: &Sound) -> Vec<u8> {
    let points = &sound.envelope;
    let level = |time: f64| {
        let next = points.partition_point(|(at, _)| *at <= time);
        let from = points[next.saturating_sub(1)];
        let to = points[next.min(points.len() - 1)];
        from.1 + (to.1 - from.1) * (time - from.0) / (to.0 - from.0).max(f64::MIN_POSITIVE)
    };
    let count = ((points[points.len() - 1].0 + 1.0) * GAIN_RATE) as u32;
    (0..count).flat_map(|index| (level(f64::from(index) / GAIN_RATE) as f32).to_le_bytes()).collect()
}

pub struct Video<'a> {
    pub project: &'a Project,
    pub frames: RangeInclusive<u32>,
    pub format: Format,
    pub out: &'a Path,
    /// Its subtitles are written beside it.
    pub has_subtitle_files: bool,
}

impl Video<'_> {
    /// Mixes the inputs after the first, and keeps the part that goes with the frames.
    fn mixing(&self, sounds: &[Sound]) -> String {
        let [from, to] =
            [*self.frames.start(), self.frames.end() + 1].map(|frame| f64::from(frame) / self.project.fps());
        let mut graph = String::new();
        let mut names = String::new();
        let mut gain_input = sounds.len();
        for (&Sound { start, end, skip, fade, volume, ref envelope, .. }, input) in sounds.iter().zip(1..) {
            let mut keyed = String::new();
            if !envelope.is_empty() {
                gain_input += 1;
                graph += &format!("[{gain_input}:a]aresample=48000,pan=stereo|c0=c0|c1=c0[g{input}];");
                keyed = format!("[d{input}];[d{input}][g{input}]amultiply");
            }
            let fading =
                if fade > 0.0 { format!(",afade=out:st={}:d={fade}", end - start - fade) } else { String::new() };
            graph += &format!(
                "[{input}:a]{STEREO},asetpts=N/SR/TB,atrim={skip}:duration={},asetpts=N/SR/TB{keyed},volume={volume}{fading},adelay={}S:all=1,apad[s{input}];",
                end - start,
                (start * 48000.0).round()
            );
            names += &format!("[s{input}]");
        }
        format!("{graph}{names}amix={}:normalize=0,asetpts=N/SR/TB,atrim={from}:{to},asetpts=N/SR/TB", sounds.len())
    }

    /// Everything that it names is in `scratch`, under a name of ours.
    fn ffmpeg(&self, scratch: &Path, sounds: &[Sound], last_delay: u16) -> Result<Command> {
        let (width, height) = self.project.size();
        let fps = self.project.fps();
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
        for (sound, number) in sounds.iter().filter(|sound| !sound.envelope.is_empty()).zip(1..) {
            fs::write(scratch.join(format!("gain-{number}")), gains(sound))?;
            words += &format!(" -f f32le -ar {GAIN_RATE} -ac 1 -i gain-{number}");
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
        command.args(words.split(' ')).arg(draft::OUTPUT).current_dir(scratch);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        Ok(command)
    }

    /// `source` gives the job that makes a frame's picture.
    pub fn encode<Job: FnOnce() -> Result<Image> + Send>(
        &self,
        pool: &ThreadPool,
        renderer: &Renderer,
        source: impl Fn(u32) -> Result<Job>,
    ) -> Result<()> {
        let is_gif = self.format == Format::Gif;
        let draft = Draft::of(self.out)?;
        let subtitles =
            self.project.subtitle_files(self.frames.clone()).into_iter().filter(|_| self.has_subtitle_files);
        let beside = |(ending, text): (String, String)| {
            let path = self.out.with_extension(ending);
            Draft::of(&path).map(|draft| (draft, path, text))
        };
        let subtitles = subtitles.map(beside).collect::<Result<Vec<_>>>()?;
        let (timing, sounds) = if is_gif {
            (gif_timing(self.frames.clone(), self.project.fps()), Vec::new())
        } else {
            (self.frames.clone().map(|frame| (frame, 0)).collect(), self.project.sounds())
        };
        let mut command = self
            .ffmpeg(draft.folder(), &sounds, timing.last().map_or(0, |last| last.1))
            .map_err(|error| unwritable(self.out, error))?;
        let mut child = command.spawn().map_err(|error| {
            if error.kind() == ErrorKind::NotFound { NO_FFMPEG.into() } else { format!("cannot start ffmpeg: {error}") }
        })?;

        // Its errors come through a pipe, since a file of them would be empty on the very disk that is full.
        let errors = child.stderr.take().ok_or("ffmpeg gives no errors")?;
        let errors = std::thread::spawn(|| io::read_to_string(errors).unwrap_or_default());
        let mut input = child.stdin.take().ok_or("ffmpeg takes no input")?;
        let mut is_refused = false;
        let pixels = move |image: Image| if is_gif { image.flattened().rgba().to_vec() } else { image.into_i420() };
        let jobs = timing.iter().map(|&(frame, _)| source(frame).map(|job| move || job().map(pixels)));
        let fed = with_progress(timing.len(), renderer, |bar| {
            in_order(pool, jobs, |bytes| {
                Ok(input.write_all(&bytes).inspect_err(|_| is_refused = true).map(|()| bar.inc(1))?)
            })
        });
        drop(input);
        if fed.is_err() && !is_refused {
            child.kill().and_then(|()| child.wait()).ok();
            return fed;
        }

        let status = child.wait()?;
        let errors = errors.join().unwrap_or_default();
        if !status.success() || is_refused || FAILURES.iter().any(|failure| errors.contains(failure)) {
            if let Some((sound, _)) = sounds.iter().zip(1..).find(|(_, input)| {
                errors.contains(&format!("sound-{input}:")) || errors.contains(&format!("sound-{input}."))
            }) {
                return Err(format!("the sound {:?} cannot be decoded; save it again as WAV or MP3", sound.path).into());
            }
            let cause = errors.lines().next().map_or(status.to_string(), Into::into);
            return Err(unwritable(self.out, format!("ffmpeg failed: {cause}")).into());
        }
        draft.finish()?;
        report(format_args!("{} in {}", counted(timing.len()), self.out.display()));
        subtitles
            .into_iter()
            .try_for_each(|(draft, path, text)| draft.finish_with(text.as_bytes()).map(|()| report(path.display())))
    }
}
