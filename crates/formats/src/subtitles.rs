//! Subtitles in SRT and WebVTT.

use std::fmt::Write;

use flyby_base::asset::whole_text;
use flyby_base::{Result, fail, limits, quoted};
use flyby_text::{Phrase, Subtitle};

/// The tags that only choose a look or a voice, and are left out. Any other stays as text.
const IDLE_TAGS: [&str; 7] = ["c", "v", "lang", "font", "ruby", "rt", "span"];
const ENTITIES: [(&str, &str); 8] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", "\u{a0}"),
    ("&lrm;", "\u{200e}"),
    ("&rlm;", "\u{200f}"),
    ("&quot;", "\""),
    ("&#39;", "'"),
    ("&amp;", "&"),
];

/// The seconds in a time such as `01:02:03,450` or `02:03.45`.
fn seconds(time: &str) -> Option<f64> {
    let time = time.trim().replace(',', ".");
    let parts: Vec<&str> = time.split(':').collect();
    let is_plain = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    ((2..=3).contains(&parts.len()) && parts.iter().all(is_plain)).then_some(())?;
    let numbers: Vec<f64> = parts.iter().map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let is_sound = numbers[1..].iter().all(|part| *part < 60.0)
        && numbers[..numbers.len() - 1].iter().all(|part| part.fract() == 0.0);
    is_sound.then(|| numbers.iter().fold(0.0, |sum, part| sum * 60.0 + part)).filter(|seconds| *seconds < 1e9)
}

/// Whether a line is meant to give times, even if it fails to.
fn is_timing(line: &str) -> bool {
    let has_time = |text: &str| text.split_whitespace().next().is_some_and(|word| seconds(word).is_some());
    match line.split_once("-->") {
        Some((start, end)) => {
            has_time(start)
                || has_time(end)
                || (start.contains(':') && start.trim_start().starts_with(char::is_numeric))
        }
        None => {
            line.split(|c: char| c.is_whitespace() || "->–—→".contains(c))
                .filter(|word| word.len() >= 9 && seconds(word).is_some())
                .count()
                == 2
        }
    }
}

/// The phrases of a line. `style` carries the open tags from one line to the next.
fn phrases(mut line: &str, style: &mut Phrase, is_vtt: bool) -> Vec<Phrase> {
    let mut phrases = vec![style.clone()];
    while let Some(first) = line.chars().next() {
        let closer = if first == '<' { '>' } else { '}' };
        let inside =
            line.strip_prefix(['<', '{']).and_then(|rest| rest.split_once(closer)).map_or("", |(inside, _)| inside);
        let name = inside.trim_start_matches('/').split([' ', '.']).next().unwrap_or_default().to_lowercase();
        let is_opening = !inside.starts_with('/');
        let switch = [("b", &mut style.bold), ("i", &mut style.italic), ("u", &mut style.underline)]
            .into_iter()
            .find(|(tag, _)| *tag == name);
        let is_tag =
            first == '<' && (inside.len() - usize::from(!is_opening) == name.len() || is_vtt || inside.contains('='));
        let length = match switch {
            Some((_, switch)) if is_tag => {
                *switch = is_opening;
                phrases.push(style.clone());
                inside.len() + 2
            }
            _ if is_tag && (IDLE_TAGS.contains(&&*name) || seconds(inside).is_some()) => inside.len() + 2,
            _ if first == '{' && inside.starts_with('\\') => inside.len() + 2,
            _ => {
                let entity = ENTITIES.iter().find(|(name, _)| is_vtt && line.starts_with(name));
                let own = &line[..first.len_utf8()];
                let (spelling, text) = entity.copied().unwrap_or((own, if first.is_control() { " " } else { own }));
                phrases.last_mut().into_iter().for_each(|last| last.text += text);
                spelling.len()
            }
        };
        line = &line[length..];
    }
    phrases.retain(|phrase| !phrase.text.is_empty());
    phrases
}

/// Whether the settings of a WebVTT cue put it in the upper half.
fn is_set_high(settings: &str) -> bool {
    let line = settings.split_whitespace().find_map(|setting| setting.strip_prefix("line:")?.split(',').next());
    line.is_some_and(|line| match line.strip_suffix('%') {
        Some(share) => share.parse().is_ok_and(|share: f64| share < 50.0),
        None => line.parse().is_ok_and(|row: i32| (0..8).contains(&row)),
    })
}

pub fn read(bytes: &[u8]) -> Result<Vec<Subtitle>> {
    let text = whole_text(bytes)?;
    let lines: Vec<&str> = text
        .lines()
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\u{1a}".contains(c)))
        .collect();
    let is_vtt =
        lines.iter().find(|line| !line.is_empty()).is_some_and(|first| first.to_uppercase().starts_with("WEBVTT"));
    let timings: Vec<usize> =
        (0..lines.len()).filter(|&index| is_timing(lines[index])).take(limits::SUBTITLES + 1).collect();
    if timings.is_empty() || timings.len() > limits::SUBTITLES {
        fail!(
            "it needs 1 to {} subtitles, each under a line like 00:00:01,000 --> 00:00:03,500; save it as SRT or WebVTT",
            limits::SUBTITLES
        );
    }
    let is_number = |line: &str| line.bytes().all(|byte| byte.is_ascii_digit());
    if let Some(stray) = (0..timings[0]).find(|&index| !is_vtt && !is_number(lines[index])) {
        fail!("line {} has {} before any times; remove it, or put times above it", stray + 1, quoted(lines[stray]));
    }
    let mut subtitles = Vec::new();
    for (&first, next) in timings.iter().zip(timings.iter().skip(1).map(Some).chain([None])) {
        let number = first + 1;
        let (start, rest) = lines[first].split_once("-->").unwrap_or_default();
        let (end, settings) = rest.trim().split_once(char::is_whitespace).unwrap_or((rest, ""));
        let Some((start, end)) = seconds(start).zip(seconds(end)) else {
            fail!(
                "line {number} has {}, where times like 00:00:01,000 --> 00:00:03,500 are needed",
                quoted(lines[first])
            );
        };
        if end < start {
            fail!("the subtitle on line {number} ends before it starts; correct its times");
        }
        let body = text_of(&lines[number..next.copied().unwrap_or(lines.len())], next.is_some(), is_vtt, number)?;
        if body.iter().map(|line| line.len()).sum::<usize>() > limits::TEXT_CHARACTERS {
            fail!("the subtitle on line {number} is longer than {} characters; split it", limits::TEXT_CHARACTERS);
        }
        let is_at_top = is_set_high(settings)
            || body.iter().any(|line| ["{\\an7", "{\\an8", "{\\an9"].iter().any(|tag| line.contains(tag)));
        let mut style = Phrase::default();
        let lines: Vec<_> =
            body.iter().map(|line| phrases(line, &mut style, is_vtt)).filter(|line| !line.is_empty()).collect();
        subtitles.extend((!lines.is_empty()).then_some(Subtitle { start, end, lines, is_at_top }));
    }
    Ok(subtitles)
}

/// The text among the lines between two timings. `before` is the number of the line above them.
fn text_of<'a>(lines: &[&'a str], is_followed: bool, is_vtt: bool, before: usize) -> Result<Vec<&'a str>> {
    let is_number = |line: &str| line.bytes().all(|byte| byte.is_ascii_digit());
    let mut numbered: Vec<(usize, &str)> =
        lines.iter().copied().enumerate().filter(|(_, line)| !line.is_empty()).collect();
    let starts_block = |index: usize| index > 0 && lines[index - 1].is_empty();
    // The next subtitle's number or name stands just above its times.
    let is_label = |&mut (index, line): &mut (usize, &str)| {
        if is_vtt {
            starts_block(index) && index + 1 == lines.len()
        } else {
            is_number(line) && (starts_block(index) || index + 1 == lines.len())
        }
    };
    numbered.pop_if(|last| is_followed && is_label(last));
    let mut text = Vec::new();
    for (index, line) in numbered {
        if starts_block(index) && is_vtt && ["NOTE", "STYLE", "REGION"].iter().any(|word| line.starts_with(word)) {
            break;
        }
        if starts_block(index) && !text.is_empty() && is_number(line) {
            fail!("the subtitle on line {} has no times under its number; add them", before + index + 1);
        }
        text.push(line);
    }
    Ok(text)
}

fn time(seconds: f64, point: char) -> String {
    let all = (seconds * 1000.0).round() as u64;
    format!("{:02}:{:02}:{:02}{point}{:03}", all / 3_600_000, all / 60_000 % 60, all / 1000 % 60, all % 1000)
}

/// The subtitles as WebVTT, or else as SRT.
pub fn write(subtitles: &[Subtitle], is_vtt: bool) -> String {
    let mut file = String::from(if is_vtt { "WEBVTT\n\n" } else { "" });
    for (Subtitle { start, end, lines, is_at_top }, number) in subtitles.iter().zip(1..) {
        let [start, end] = [*start, *end].map(|seconds| time(seconds, if is_vtt { '.' } else { ',' }));
        let placing = if !is_at_top {
            "\n"
        } else if is_vtt {
            " line:0\n"
        } else {
            "\n{\\an8}"
        };
        write!(file, "{number}\n{start} --> {end}{placing}").ok();
        for line in lines {
            for Phrase { text, bold, italic, underline } in line {
                let text = if is_vtt {
                    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
                } else {
                    text.clone()
                };
                let tags = [("b", bold), ("i", italic), ("u", underline)].into_iter().filter(|(_, is_on)| **is_on);
                file += &tags.fold(text, |text, (tag, _)| format!("<{tag}>{text}</{tag}>"));
            }
            file.push('\n');
        }
        file.push('\n');
    }
    file
}
