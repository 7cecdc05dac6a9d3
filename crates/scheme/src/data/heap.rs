//! The heap: capped, and collected by mark and sweep.
//!
//! It is collected only between instructions, so primitives need not protect what they hold. Values are indices, so a
//! copy of the heap is a working heap.

use std::collections::HashMap;
use std::rc::Rc;

use flyby_base::limits;

use super::{HeapObject, Symbol, Value};

const PAIR_BYTES: usize = size_of::<[Value; 2]>();
const LEAST_BETWEEN_COLLECTIONS: usize = 4 << 20;

#[derive(Clone, Default)]
pub struct Heap {
    pub pairs: Vec<[Value; 2]>,
    pub objects: Vec<HeapObject>,
    free_pairs: Vec<u32>,
    free_objects: Vec<u32>,
    /// Which pairs and objects the last collection found alive.
    marks: [Vec<bool>; 2],
    names: Vec<Rc<str>>,
    symbols: HashMap<Rc<str>, Symbol>,
    /// Bytes that are never freed: symbols and code.
    lasting: usize,
    /// Bytes in use, garbage included.
    pub used: usize,
    pub next_collection: usize,
    /// Work done beyond one step for each instruction, yet to be taken from the fuel.
    pub work: std::cell::Cell<usize>,
}

fn place<T>(slots: &mut Vec<T>, free: &mut Vec<u32>, item: T) -> u32 {
    match free.pop() {
        Some(index) => {
            slots[index as usize] = item;
            index
        }
        None => {
            slots.push(item);
            slots.len() as u32 - 1
        }
    }
}

impl Heap {
    #[inline]
    pub fn cons(&mut self, first: Value, rest: Value) -> Value {
        self.used += PAIR_BYTES;
        Value::Pair(place(&mut self.pairs, &mut self.free_pairs, [first, rest]))
    }

    pub fn add(&mut self, object: HeapObject) -> Value {
        let bytes = object.bytes();
        self.used += bytes;
        self.charge(bytes / 16);
        Value::Object(place(&mut self.objects, &mut self.free_objects, object))
    }

    /// Counts the work of a primitive that takes longer on larger data.
    #[inline]
    pub fn charge(&self, steps: usize) {
        self.work.set(self.work.get().saturating_add(steps));
    }

    pub fn add_lasting(&mut self, bytes: usize) {
        self.lasting += bytes;
        self.used += bytes;
    }

    pub fn symbol(&mut self, name: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(name) {
            return symbol;
        }
        self.add_lasting(80 + name.len());
        let name = Rc::<str>::from(name);
        let symbol = Symbol(self.names.len() as u32);
        self.names.push(name.clone());
        self.symbols.insert(name, symbol);
        symbol
    }

    pub fn known_symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[symbol.0 as usize]
    }

    #[inline]
    pub fn pair(&self, value: Value) -> Option<[Value; 2]> {
        if let Value::Pair(index) = value { Some(self.pairs[index as usize]) } else { None }
    }

    #[inline]
    pub fn object(&self, value: Value) -> Option<&HeapObject> {
        if let Value::Object(index) = value { Some(&self.objects[index as usize]) } else { None }
    }

    #[inline]
    pub fn object_mut(&mut self, value: Value) -> Option<&mut HeapObject> {
        if let Value::Object(index) = value { Some(&mut self.objects[index as usize]) } else { None }
    }

    /// Frees all that `found` does not lead to.
    pub fn collect(&mut self, mut found: Vec<Value>) {
        let mut pairs = vec![false; self.pairs.len()];
        let mut objects = vec![false; self.objects.len()];
        self.used = self.lasting;
        while let Some(value) = found.pop() {
            match value {
                Value::Pair(index) if !std::mem::replace(&mut pairs[index as usize], true) => {
                    self.used += PAIR_BYTES;
                    let [first, rest] = self.pairs[index as usize];
                    found.extend([rest, first]);
                }
                Value::Object(index) if !std::mem::replace(&mut objects[index as usize], true) => {
                    self.used += self.objects[index as usize].bytes();
                    self.objects[index as usize].trace(&mut found);
                }
                _ => {}
            }
        }

        let dead = |marks: &[bool]| (0..marks.len() as u32).rev().filter(|&index| !marks[index as usize]).collect();
        self.free_pairs = dead(&pairs);
        self.free_objects = dead(&objects);
        self.free_objects.iter().for_each(|&index| self.objects[index as usize] = HeapObject::Free);
        let slots = pairs.len() + objects.len();
        self.charge(self.used / 16 + slots);
        self.marks = [pairs, objects];
        // Sweeping costs as much as the heap ever held, so it waits for about that much garbage.
        let wait = self.used.max(slots * 16).max(LEAST_BETWEEN_COLLECTIONS);
        self.next_collection = (self.used + wait).min(limits::SCHEME_BYTES + limits::SCHEME_BYTES / 8);
    }

    /// Whether anything alive at this heap's last collection is different in `later`, a copy of it.
    pub fn differs_in(&self, later: &Heap) -> bool {
        fn differs<T: PartialEq>(marks: &[bool], before: &[T], after: &[T]) -> bool {
            marks.iter().zip(before.iter().zip(after)).any(|(alive, (before, after))| *alive && before != after)
        }
        differs(&self.marks[0], &self.pairs, &later.pairs) || differs(&self.marks[1], &self.objects, &later.objects)
    }
}
