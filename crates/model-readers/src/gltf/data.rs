//! A glTF file's buffers, and the numbers in them. A buffer is fetched, and a view unpacked, only when it is read.

use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::sync::Arc;

use flyby_base::{Result, fail, quoted};

use super::schema::{Accessor, Document, item};
use super::{damaged, meshopt};
use crate::Neighbours;

/// In all of a file's accessors, however often each is read.
const MOST_NUMBERS: usize = 150_000_000;

pub(super) struct Data<'a, 'b> {
    pub document: &'a Document,
    pub neighbours: &'a mut Neighbours<'b>,
    binary: Arc<[u8]>,
    buffers: HashMap<usize, Arc<[u8]>>,
    unpacked: HashMap<usize, Arc<[u8]>>,
    numbers_left: usize,
}

/// A stretch of a buffer.
pub(super) struct Bytes(Arc<[u8]>, Range<usize>);

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

/// The numbers of an accessor, `width` to an element.
#[derive(Default)]
pub(super) struct Numbers {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Numbers {
    pub fn count(&self) -> usize {
        self.values.len().checked_div(self.width).unwrap_or(0)
    }

    /// An element, with `default` for the parts that it lacks.
    pub fn at<const N: usize>(&self, index: usize, default: [f32; N]) -> [f32; N] {
        let element = self.values.get(index * self.width..(index + 1) * self.width).unwrap_or_default();
        std::array::from_fn(|part| element.get(part).copied().unwrap_or(default[part]))
    }
}

/// How one number of an accessor is stored.
#[derive(Clone, Copy)]
struct Component {
    size: usize,
    read: fn(&[u8]) -> f32,
}

impl Accessor {
    fn component(&self) -> Result<Component> {
        let (size, read): (usize, fn(&[u8]) -> f32) = match self.component_type {
            5120 => (1, |bytes| f32::from(bytes[0] as i8)),
            5121 => (1, |bytes| f32::from(bytes[0])),
            5122 => (2, |bytes| f32::from(i16::from_le_bytes([bytes[0], bytes[1]]))),
            5123 => (2, |bytes| f32::from(u16::from_le_bytes([bytes[0], bytes[1]]))),
            5124 | 5125 => (4, |bytes| bytemuck::pod_read_unaligned::<u32>(bytes) as f32),
            5126 => (4, bytemuck::pod_read_unaligned),
            other => return Err(damaged(format!("an accessor has the component type {other}"))),
        };
        Ok(Component { size, read })
    }

    pub fn width(&self) -> Result<usize> {
        Ok(match &*self.shape {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => {
                return Err(damaged(format!("an accessor has the type {} where that is of no use", quoted(other))));
            }
        })
    }

    /// Turns integers that stand for shares into those shares.
    pub fn normalise(&self, values: &mut [f32]) {
        let most = match self.component_type {
            _ if !self.normalized => return,
            5120 => 127.0,
            5121 => 255.0,
            5122 => 32_767.0,
            5123 => 65_535.0,
            _ => return,
        };
        values.iter_mut().for_each(|value| *value = (*value / most).max(-1.0));
    }
}

impl<'a, 'b> Data<'a, 'b> {
    pub fn new(document: &'a Document, binary: &[u8], neighbours: &'a mut Neighbours<'b>) -> Self {
        let (buffers, unpacked) = Default::default();
        Self { document, neighbours, binary: binary.into(), buffers, unpacked, numbers_left: MOST_NUMBERS }
    }

    /// `None` for a file that is not there.
    pub fn fetch(&mut self, uri: &str) -> Result<Option<Arc<[u8]>>> {
        Ok(match data_url::DataUrl::process(uri) {
            Ok(url) => Some(url.decode_to_vec().map_err(|_| damaged("its embedded data is not base 64"))?.0.into()),
            Err(_) => self.neighbours.get(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
        })
    }

    /// Counts numbers against the limit, before room is made for them.
    pub fn spend(&mut self, numbers: usize) -> Result<()> {
        let Some(left) = self.numbers_left.checked_sub(numbers) else {
            fail!("it has more than {MOST_NUMBERS} numbers; simplify it");
        };
        self.numbers_left = left;
        Ok(())
    }

    pub fn stretch(&mut self, buffer: usize, offset: usize, length: usize) -> Result<Bytes> {
        let uri = &item(&self.document.buffers, buffer, "buffer")?.uri;
        if !self.buffers.contains_key(&buffer) {
            let bytes = match uri {
                None => self.binary.clone(),
                Some(uri) if let Some(bytes) = self.fetch(uri)? => bytes,
                Some(uri) => fail!("it needs {}, which is not beside it; add that file too", quoted(uri)),
            };
            self.buffers.insert(buffer, bytes);
        }
        let bytes = self.buffers[&buffer].clone();
        let range = offset..offset.saturating_add(length);
        if range.end > bytes.len() {
            let name =
                uri.as_ref().filter(|uri| !uri.starts_with("data:")).map_or(buffer.to_string(), |uri| quoted(uri));
            return Err(damaged(format!("its buffer {name} is shorter than it says")));
        }
        Ok(Bytes(bytes, range))
    }

    pub fn view(&mut self, index: usize) -> Result<Bytes> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let Some(packing) = meshopt::packing(view) else {
            return self.stretch(view.buffer, view.byte_offset, view.byte_length);
        };
        if !self.unpacked.contains_key(&index) {
            let bytes = meshopt::unpack(packing, self)?;
            self.unpacked.insert(index, bytes.into());
        }
        let bytes = self.unpacked[&index].clone();
        let whole = 0..bytes.len();
        Ok(Bytes(bytes, whole))
    }

    /// `count` elements of `width` numbers, from where `place` says. Without a view, they are zeros.
    fn read(&mut self, place: &Accessor, component: Component, count: usize, width: usize) -> Result<Vec<f32>> {
        self.spend(count.saturating_mul(width))?;
        let Some(index) = place.buffer_view else { return Ok(vec![0.0; count * width]) };
        let view = self.view(index)?;
        let bytes = view.get(place.byte_offset..).unwrap_or_default();
        let size = component.size * width;
        let stride = self.document.buffer_views[index].byte_stride.filter(|stride| *stride > 0).unwrap_or(size);
        if stride < size || count as u64 > (bytes.len() as u64 + (stride - size) as u64) / stride as u64 {
            return Err(damaged(format!("an accessor runs past the end of buffer view {index}")));
        }
        let elements = bytes.chunks(stride).take(count);
        Ok(elements.flat_map(|element| element[..size].chunks(component.size).map(component.read)).collect())
    }

    pub fn numbers(&mut self, index: usize) -> Result<Numbers> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let component = accessor.component()?;
        let width = accessor.width()?;
        let mut values = self.read(accessor, component, accessor.count, width)?;
        if let Some(sparse) = &accessor.sparse {
            let places = self.read(&sparse.indices, sparse.indices.component()?, sparse.count, 1)?;
            let changes = self.read(&sparse.values, component, sparse.count, width)?;
            for (place, change) in places.into_iter().zip(changes.chunks(width)) {
                let into = values.chunks_mut(width).nth(place as usize);
                into.ok_or_else(|| damaged("a sparse accessor sets an element that is not there"))?
                    .copy_from_slice(change);
            }
        }
        accessor.normalise(&mut values);
        Ok(Numbers { values, width })
    }
}
