//! Buffer views that meshoptimizer has packed.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use flyby_base::Result;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::damaged;
use super::data::Data;
use super::schema::{View, index};

pub(super) const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

pub(super) fn packing(view: &View) -> Option<&Value> {
    EXTENSIONS.iter().find_map(|name| view.extensions.get(name))
}

/// Runs a step of the library on bytes as a list of its own kind of number.
fn as_numbers<T: Pod, R>(bytes: &mut [u8], step: impl FnOnce(&mut [T]) -> R) -> R {
    let mut numbers: Vec<T> = pod_collect_to_vec(bytes);
    let result = step(&mut numbers);
    bytes.copy_from_slice(cast_slice(&numbers));
    result
}

pub(super) fn unpack(packing: &Value, data: &mut Data) -> Result<Vec<u8>> {
    let whole = |name: &str| index(&packing[name]).unwrap_or(0);
    let count = whole("count");
    let stride = whole("byteStride");
    let packed = data.stretch(whole("buffer"), whole("byteOffset"), whole("byteLength"))?;
    data.spend(count.saturating_mul(stride) / 4)?;
    let mut bytes = vec![0; count.checked_mul(stride).unwrap_or(0)];
    let is_triangles = count.is_multiple_of(3);
    let is_read = match (packing["mode"].as_str().unwrap_or_default(), stride) {
        _ if bytes.is_empty() => false,
        ("ATTRIBUTES", ..=256) if stride.is_multiple_of(4) => {
            vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, &packed).is_ok()
        }
        ("TRIANGLES", 2) if is_triangles => {
            as_numbers(&mut bytes, |out| indexcodec::decode_index_buffer::<u16>(out, &packed).is_ok())
        }
        ("TRIANGLES", 4) if is_triangles => {
            as_numbers(&mut bytes, |out| indexcodec::decode_index_buffer::<u32>(out, &packed).is_ok())
        }
        ("INDICES", 2) => as_numbers(&mut bytes, |out| indexcodec::decode_index_sequence::<u16>(out, &packed).is_ok()),
        ("INDICES", 4) => as_numbers(&mut bytes, |out| indexcodec::decode_index_sequence::<u32>(out, &packed).is_ok()),
        _ => false,
    };
    if !is_read {
        return Err(damaged("its meshopt data cannot be unpacked"));
    }
    match (packing["filter"].as_str().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => as_numbers(&mut bytes, vertexfilter::decode_filter_oct8),
        ("OCTAHEDRAL", 8) => as_numbers(&mut bytes, vertexfilter::decode_filter_oct16),
        ("QUATERNION", 8) => as_numbers(&mut bytes, vertexfilter::decode_filter_quat),
        ("EXPONENTIAL", 4..) => as_numbers(&mut bytes, vertexfilter::decode_filter_exp),
        ("COLOR", 4) => as_numbers(&mut bytes, vertexfilter::decode_filter_color8),
        ("COLOR", 8) => as_numbers(&mut bytes, vertexfilter::decode_filter_color16),
        _ => return Err(damaged("its meshopt data has an unknown filter")),
    }
    Ok(bytes)
}
