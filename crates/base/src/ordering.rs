//! A stable sort that is compiled once.
//!
//! Each call of the standard library's sorts adds about 10 kB to the download. They are quicker, so loops that sort much
//! for each frame keep to them.

use std::cmp::Ordering;

pub trait Ordered<T> {
    /// Sorts as `sort_by` does.
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Sorts as `sort_by_key` does.
    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Sorts as `sort` does.
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Ordered<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        for (place, partner) in swaps(self.len(), &mut |a, b| compare(&self[a], &self[b])).into_iter().enumerate() {
            self.swap(place, partner);
        }
    }
}

/// Gives, for each place in turn, the one to swap it with, so that the items end up in order.
#[inline(never)]
fn swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // An item that stood in an earlier place has been swapped away from there.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_the_standard_stable_sort_gives() {
        for count in 0..200_u64 {
            let scattered = |index: u64| (crate::fingerprint(&(count, index)) % 17, index);
            let mut ours: Vec<_> = (0..count).map(scattered).collect();
            let mut theirs = ours.clone();
            ours.order_by_key(|(key, _)| *key);
            theirs.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, theirs);
        }
    }
}
