//! One buffer that holds many things under a budget, so that a shader can reach any of them by its address.
//!
//! Meshes, maps and atoms stay for as long as the processor's cache holds them under their hash, and there is room.
//! What a frame makes for itself goes by the hash of its contents, and stays only while frames keep asking for it.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use range_alloc::RangeAllocator;
use rustc_hash::FxHashMap;

use crate::card::Card;
use crate::plan::{Planned, Refusal};

const FIRST_BYTES: u64 = 4 << 20;

type IsAlive = Box<dyn Fn() -> bool + Send + Sync>;

/// What an entry is made from.
pub struct Source {
    key: u128,
    is_alive: Option<IsAlive>,
}

impl Source {
    /// A value of the processor's. `form` tells apart the entries that are made from one value.
    pub fn shared<T: ?Sized + Send + Sync + 'static>(value: &Arc<T>, form: u8) -> Self {
        // The weak reference keeps the address from being used again.
        let weak = Arc::downgrade(value);
        let key = Arc::as_ptr(value).addr() as u128 | u128::from(form) << 64;
        Self { key, is_alive: Some(Box::new(move || weak.strong_count() > 0)) }
    }

    /// A table that never changes.
    pub fn lasting(name: &str) -> Self {
        Self { key: flyby_base::fingerprint(&name), is_alive: Some(Box::new(|| true)) }
    }

    pub fn passing(hash: u128) -> Self {
        Self { key: hash, is_alive: None }
    }
}

struct Entry {
    place: Range<u32>,
    is_alive: Option<IsAlive>,
    /// The last plan that used it.
    used: u64,
    facts: Box<dyn Any + Send + Sync>,
}

pub struct Heap {
    card: Arc<Card>,
    pub buffer: wgpu::Buffer,
    /// The words that one step of an address counts.
    unit: usize,
    places: RangeAllocator<u32>,
    entries: FxHashMap<u128, Entry>,
    plan: u64,
    /// The first plan of the picture in hand.
    picture: u64,
}

fn storage(card: &Card, bytes: u64) -> wgpu::Buffer {
    card.buffer(bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDEX | wgpu::BufferUsages::COPY_SRC)
}

impl Heap {
    pub fn new(card: Arc<Card>, unit: usize) -> Self {
        let bytes = FIRST_BYTES.min(card.heap_budget);
        // No entry has the address 0, so that it can stand for none.
        let places = RangeAllocator::new(1..(bytes as usize / 4 / unit) as u32);
        Self { buffer: storage(&card, bytes), card, unit, places, entries: FxHashMap::default(), plan: 0, picture: 0 }
    }

    fn bytes_of(&self, units: u32) -> u64 {
        u64::from(units) * 4 * self.unit as u64
    }

    pub fn resident_bytes(&self) -> u64 {
        self.entries.values().map(|entry| self.bytes_of(entry.place.len() as u32)).sum()
    }

    /// Drops what nothing can ask for again, and what the last picture made and did not use.
    pub fn start_picture(&mut self) {
        let last = std::mem::replace(&mut self.picture, self.plan + 1);
        let is_stale = |entry: &Entry| entry.is_alive.as_ref().map_or(entry.used < last, |is_alive| !is_alive());
        for (_, entry) in self.entries.extract_if(|_, entry| is_stale(entry)) {
            self.places.free_range(entry.place);
        }
    }

    /// From now on, what earlier plans used may be written over.
    pub fn start_plan(&mut self) {
        self.plan += 1;
    }

    /// Fails if so many words could never fit, before they are made.
    pub fn check_room(&self, words: usize) -> Planned<()> {
        if words as u64 * 4 < self.card.heap_budget { Ok(()) } else { Err(Refusal::Unfit) }
    }

    /// Gives the address of an entry, and the facts that were noted with it. `make` is called only if it is absent.
    pub fn keep_with<Facts: Clone + Send + Sync + 'static>(
        &mut self,
        source: Source,
        make: impl FnOnce(&Self) -> Planned<(Vec<u32>, Facts)>,
    ) -> Planned<(u32, Facts)> {
        if let Some(entry) = self.entries.get_mut(&source.key) {
            entry.used = self.plan;
            let facts = entry.facts.downcast_ref::<Facts>().ok_or(Refusal::Unfit)?;
            return Ok((entry.place.start, facts.clone()));
        }
        let (words, facts) = make(self)?;
        self.check_room(words.len())?;
        let place = self.allocate(words.len().div_ceil(self.unit).max(1) as u32)?;
        let address = place.start;
        self.card.upload(&self.buffer, self.bytes_of(address), &words);
        let entry = Entry { place, is_alive: source.is_alive, used: self.plan, facts: Box::new(facts.clone()) };
        self.entries.insert(source.key, entry);
        Ok((address, facts))
    }

    pub fn keep(&mut self, source: Source, make: impl FnOnce() -> Vec<u32>) -> Planned<u32> {
        self.keep_with(source, |_| Ok((make(), ()))).map(|(address, ())| address)
    }

    /// Gives the address of some words of this frame's. They are sent only if the last frame did not have them.
    pub fn put(&mut self, words: Vec<u32>) -> Planned<u32> {
        self.keep(Source::passing(xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(&words))), || words)
    }

    fn allocate(&mut self, units: u32) -> Planned<Range<u32>> {
        loop {
            if let Ok(place) = self.places.allocate_range(units) {
                return Ok(place);
            }
            if self.buffer.size() < self.card.heap_budget {
                self.grow(self.bytes_of(units));
            } else if !self.evict() {
                return Err(Refusal::Unfit);
            }
        }
    }

    fn grow(&mut self, wanted: u64) {
        let size = self.buffer.size();
        let larger = (size + wanted.max(size / 2)).next_multiple_of(FIRST_BYTES).min(self.card.heap_budget);
        let old = std::mem::replace(&mut self.buffer, storage(&self.card, larger));
        let mut encoder = self.card.encoder();
        encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, size);
        self.card.submit(encoder);
        old.destroy();
        self.places.grow_to((larger / self.bytes_of(1)) as u32);
    }

    /// Drops the entries of the plan that was longest ago. Returns whether there were any.
    fn evict(&mut self) -> bool {
        let oldest = self.entries.values().map(|entry| entry.used).min().filter(|used| *used < self.plan);
        for (_, entry) in self.entries.extract_if(|_, entry| Some(entry.used) == oldest) {
            self.places.free_range(entry.place);
        }
        oldest.is_some()
    }
}
