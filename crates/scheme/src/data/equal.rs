//! `equal?`, and a hash that agrees with it.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::{Heap, HeapObject, Value};

/// Small data is compared without the cost of looking for cycles.
const CAREFREE_STEPS: usize = 1000;
/// A hash reads no more of a structure than this many values.
const HASHED_VALUES: usize = 64;

/// The value that stands for all those assumed equal to `value`.
fn representative(assumed: &mut HashMap<Value, Value>, value: Value) -> Value {
    let root = std::iter::successors(Some(value), |value| assumed.get(value).copied()).last().unwrap_or(value);
    let mut on_the_way = value;
    while on_the_way != root {
        on_the_way = assumed.insert(on_the_way, root).unwrap_or(root);
    }
    root
}

impl Heap {
    pub fn equal(&self, a: Value, b: Value) -> bool {
        let mut next = Some((a, b));
        let mut pending = Vec::new();
        let mut assumed = HashMap::new();
        let mut steps = 0;
        while let Some((a, b)) = next.take().or_else(|| pending.pop()) {
            match (a, b) {
                _ if a == b => continue,
                (Value::Pair(_), Value::Pair(_)) | (Value::Object(_), Value::Object(_)) => steps += 1,
                _ => return false,
            }
            self.charge(if steps > CAREFREE_STEPS { 40 } else { 2 });
            if steps > CAREFREE_STEPS {
                let a = representative(&mut assumed, a);
                let b = representative(&mut assumed, b);
                if a == b {
                    continue;
                }
                assumed.insert(a, b);
            }
            if let (Some(a), Some(b)) = (self.pair(a), self.pair(b)) {
                pending.push((a[1], b[1]));
                next = Some((a[0], b[0]));
                continue;
            }
            match (self.object(a), self.object(b)) {
                (Some(HeapObject::Vector(a)), Some(HeapObject::Vector(b))) if a.len() == b.len() => {
                    steps += a.len();
                    self.charge(a.len());
                    pending.extend(a.iter().copied().zip(b.iter().copied()));
                }
                (Some(a @ (HeapObject::Text(_) | HeapObject::Bytes(_))), Some(b)) => {
                    self.charge(a.bytes() / 16);
                    if a != b {
                        return false;
                    }
                }
                _ => return false,
            }
        }
        true
    }

    pub fn hash(&self, value: Value, by_identity: bool) -> u64 {
        let mut hasher = Xxh3Default::new();
        let mut pending = vec![value];
        for _ in 0..HASHED_VALUES {
            let Some(value) = pending.pop() else { break };
            self.charge(8);
            match (self.pair(value), self.object(value)) {
                _ if by_identity => value.hash(&mut hasher),
                (Some([first, rest]), _) => pending.extend([rest, first]),
                (_, Some(HeapObject::Vector(items))) => pending.extend(items.iter().take(HASHED_VALUES)),
                (_, Some(HeapObject::Text(text))) => {
                    text.iter().take(1000).for_each(|character| character.hash(&mut hasher));
                }
                (_, Some(HeapObject::Bytes(bytes))) => bytes[..bytes.len().min(1000)].hash(&mut hasher),
                _ => value.hash(&mut hasher),
            }
        }
        hasher.finish()
    }
}
