//! How long a WAV file lasts, from its start alone, so that a long narration need not be read.

use flyby_base::asset::Start;

/// Room for the chunks that editors write before the samples.
pub const HEADER_BYTES: u64 = 1 << 18;

/// `None` unless its samples are plain, and start within the bytes that are given.
pub fn seconds(Start { bytes, size, .. }: &Start) -> Option<f64> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    (bytes.starts_with(b"RIFF") && bytes.get(8..12)? == b"WAVE").then_some(())?;
    let mut bytes_a_second = None;
    let mut at = 12_usize;
    loop {
        let length = u64::from(word(at.checked_add(4)?)?);
        match bytes.get(at..at + 4)? {
            // The tags are those of whole numbers, of floats, and of either with a layout of channels.
            b"fmt " if [1, 3, 0xfffe].contains(&(word(at + 8)? & 0xffff)) => {
                bytes_a_second = Some(f64::from(word(at + 12)?) * f64::from(word(at + 20)? & 0xffff));
            }
            // A recorder that writes as it goes leaves no length in the header.
            b"data" => {
                let rest = size.checked_sub(at as u64 + 8)?;
                let seconds = if length == 0 { rest } else { length.min(rest) } as f64 / bytes_a_second?;
                return seconds.is_normal().then_some(seconds);
            }
            _ => {}
        }
        at = at.checked_add(usize::try_from(8 + length + length % 2).ok()?)?;
    }
}
