//! How long a sound is. Only its container is read; the hosts decode it.

use std::io::Cursor;

use symphonia::core::io::MediaSourceStream;

const UNREADABLE: &str = "it is damaged, or is no sound; save it again as WAV or MP3";

pub fn seconds(bytes: &[u8]) -> Result<f64, String> {
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes.to_vec())), Default::default());
    let probe = symphonia::default::get_probe();
    let found = probe.format(&Default::default(), source, &Default::default(), &Default::default());
    let mut format = found.map_err(|_| UNREADABLE)?.format;
    let track = format.tracks().iter().find(|track| track.codec_params.sample_rate.is_some()).ok_or(UNREADABLE)?;
    let id = track.id;
    let tick = track.codec_params.time_base.ok_or(UNREADABLE)?;

    // A recorder that writes as it goes leaves no length in the header.
    let packets = std::iter::from_fn(|| format.next_packet().ok()).filter(|packet| packet.track_id() == id);
    let seconds = packets.map(|packet| packet.dur as f64).sum::<f64>() * f64::from(tick.numer) / f64::from(tick.denom);
    if seconds > 0.0 { Ok(seconds) } else { Err(UNREADABLE.into()) }
}
