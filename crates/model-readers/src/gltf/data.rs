//! A glTF file's buffers, and the numbers in them.
//!
//! The library's own readers panic on a damaged accessor, and in the browser nothing can catch that.

use std::sync::Arc;

use flyby_base::{Result, fail, quoted};
use gltf::accessor::DataType;
use gltf::accessor::sparse::IndexType;
use gltf::buffer::{Source, View};
use gltf::{Accessor, Document};

use super::damaged;
use crate::Neighbours;

/// In all of a file's accessors, however often each is read.
const MOST_NUMBERS: usize = 150_000_000;

pub(super) struct Data {
    buffers: Vec<Arc<[u8]>>,
    numbers_left: usize,
}

/// `None` for a file that is not there.
pub(super) fn fetch(uri: &str, neighbours: &mut Neighbours) -> Result<Option<Arc<[u8]>>> {
    Ok(match data_url::DataUrl::process(uri) {
        Ok(url) => Some(url.decode_to_vec().map_err(|_| damaged("its embedded data is not base 64"))?.0.into()),
        Err(_) => neighbours.get(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    })
}

fn number(bytes: &[u8], kind: DataType, normalised: bool) -> f64 {
    let (value, most) = match kind {
        DataType::I8 => (f64::from(bytes[0] as i8), 127.0),
        DataType::U8 => (f64::from(bytes[0]), 255.0),
        DataType::I16 => (f64::from(i16::from_le_bytes([bytes[0], bytes[1]])), 32767.0),
        DataType::U16 => (f64::from(u16::from_le_bytes([bytes[0], bytes[1]])), 65535.0),
        DataType::U32 => (f64::from(bytemuck::pod_read_unaligned::<u32>(bytes)), 1.0),
        DataType::F32 => return bytemuck::pod_read_unaligned::<f32>(bytes).into(),
    };
    if normalised { (value / most).max(-1.0) } else { value }
}

impl Data {
    pub fn new(document: &Document, blob: Option<Vec<u8>>, neighbours: &mut Neighbours) -> Result<Self> {
        let blob: Arc<[u8]> = blob.unwrap_or_default().into();
        let buffer = |buffer: gltf::Buffer| match buffer.source() {
            Source::Bin => Ok(blob.clone()),
            Source::Uri(uri) if let Some(bytes) = fetch(uri, neighbours)? => Ok(bytes),
            Source::Uri(uri) => fail!("it needs {}, which is not beside it; add that file too", quoted(uri)),
        };
        Ok(Self { buffers: document.buffers().map(buffer).collect::<Result<_>>()?, numbers_left: MOST_NUMBERS })
    }

    pub fn bytes(&self, view: &View) -> Result<&[u8]> {
        let bytes = self.buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        bytes.ok_or_else(|| damaged(format!("buffer view {} runs past the end of its buffer", view.index())))
    }

    /// `count` elements of `size` bytes.
    fn elements(&self, view: &View, offset: usize, count: usize, size: usize) -> Result<impl Iterator<Item = &[u8]>> {
        let bytes = self.bytes(view)?.get(offset..).unwrap_or_default();
        let stride = view.stride().unwrap_or(size);
        if stride < size || count as u64 > (bytes.len() + stride - size) as u64 / stride as u64 {
            return Err(damaged(format!("an accessor runs past the end of buffer view {}", view.index())));
        }
        Ok(bytes.chunks(stride).take(count).map(move |element| &element[..size]))
    }

    /// All of an accessor's numbers, one element after another.
    pub fn numbers(&mut self, accessor: &Accessor) -> Result<Vec<f32>> {
        let kind = accessor.data_type();
        let width = accessor.dimensions().multiplicity();
        let count = accessor.count();
        let Some(left) = self.numbers_left.checked_sub(count.saturating_mul(width)) else {
            fail!("it has more than {MOST_NUMBERS} numbers; simplify it");
        };
        self.numbers_left = left;
        let read = |element: &[u8], into: &mut [f32]| {
            let parts = element.chunks(kind.size()).map(|part| number(part, kind, accessor.normalized()) as f32);
            into.iter_mut().zip(parts).for_each(|(number, part)| *number = part);
        };
        let elements = accessor
            .view()
            .map(|view| self.elements(&view, accessor.offset(), count, accessor.size()).map(Vec::from_iter));
        let elements = elements.transpose()?.unwrap_or_default();
        let mut numbers = vec![0.0; count * width];
        elements.into_iter().zip(numbers.chunks_mut(width)).for_each(|(element, into)| read(element, into));

        let Some(sparse) = accessor.sparse() else { return Ok(numbers) };
        let indices = sparse.indices();
        let values = sparse.values();
        let index_kind = match indices.index_type() {
            IndexType::U8 => DataType::U8,
            IndexType::U16 => DataType::U16,
            IndexType::U32 => DataType::U32,
        };
        let views = (indices.view(), values.view());
        let places = self.elements(&views.0, indices.offset(), sparse.count(), index_kind.size())?;
        for (place, element) in places.zip(self.elements(&views.1, values.offset(), sparse.count(), accessor.size())?) {
            let into = numbers.chunks_mut(width).nth(number(place, index_kind, false) as usize);
            read(element, into.ok_or_else(|| damaged("a sparse accessor sets an element that is not there"))?);
        }
        Ok(numbers)
    }

    /// One element for each of `count` vertices, padded with ones; or none if there is no accessor.
    pub fn attribute(&mut self, accessor: Option<Accessor>, count: usize) -> Result<Vec<[f32; 4]>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        if accessor.count() != count {
            return Err(damaged(format!("accessor {} does not have one element for each vertex", accessor.index())));
        }
        let padded = |element: &[f32]| std::array::from_fn(|at| element.get(at).copied().unwrap_or(1.0));
        Ok(self.numbers(&accessor)?.chunks(accessor.dimensions().multiplicity()).map(padded).collect())
    }
}
