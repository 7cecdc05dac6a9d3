//! Hash tables, with the names of SRFI 69.

use flyby_base::Result;

use super::{DONE, Primitive, plain};
use crate::data::{HashTable, HeapObject};
use crate::{Machine, Value};

pub fn primitives() -> Vec<Primitive> {
    vec![
        plain(
            "make-hash-table [SAME?] [HASH]: Keys are compared by equal?, or by eq?, eqv?, = or string=?.",
            |m, a| {
                let by_identity =
                    match a.first().map(|&same| m.procedure_name(same).filter(|_| matches!(same, Value::Primitive(_))))
                    {
                        None | Some(Some("equal?" | "string=?")) => false,
                        Some(Some("eq?" | "eqv?" | "=")) => true,
                        _ => return Err(m.wrong("equal?, eq?, eqv?, = or string=?", a[0])),
                    };
                Ok(m.heap.add(HeapObject::Table(Box::new(HashTable { by_identity, ..HashTable::default() }))))
            },
        ),
        plain("hash-table? VALUE", |m, a| Ok(matches!(m.heap.object(a[0]), Some(HeapObject::Table(_))).into())),
        plain("hash-table-size TABLE", |m, a| Ok(m.table(a[0])?.entries.len().into())),
        plain("hash-table-exists? TABLE KEY", |m, a| Ok(find(m, a)?.1.is_some().into())),
        plain("hash-table-ref/default TABLE KEY DEFAULT", |m, a| {
            find(m, a)?.1.map_or(Ok(a[2]), |place| Ok(m.table(a[0])?.entries[place].2))
        }),
        plain("hash-table-set! TABLE KEY VALUE", |m, a| {
            let (hash, place) = find(m, a)?;
            let table = m.table_mut(a[0])?;
            if let Some(place) = place {
                table.entries[place].2 = a[2];
                return DONE;
            }
            table.index.insert((hash, table.entries.len()));
            table.entries.push((hash, a[1], a[2]));
            m.heap.used += HashTable::ENTRY_BYTES;
            DONE
        }),
        plain("hash-table-delete! TABLE KEY", |m, a| {
            let (hash, Some(place)) = find(m, a)? else { return DONE };
            let table = m.table_mut(a[0])?;
            table.index.remove(&(hash, place));
            table.entries.swap_remove(place);
            if let Some(&(moved, ..)) = table.entries.get(place) {
                table.index.remove(&(moved, table.entries.len()));
                table.index.insert((moved, place));
            }
            DONE
        }),
        plain("hash-table-copy TABLE", |m, a| Ok(m.heap.add(HeapObject::Table(Box::new(m.table(a[0])?.clone()))))),
        plain("hash-table->alist TABLE", |m, a| {
            let entries = m.table(a[0])?.entries.clone();
            let pairs: Vec<Value> = entries.into_iter().map(|(_, key, value)| m.heap.cons(key, value)).collect();
            Ok(m.new_list(&pairs))
        }),
    ]
}

/// The key's hash, and its place in the table if it has one.
fn find(m: &Machine, arguments: &[Value]) -> Result<(u64, Option<usize>)> {
    let table = m.table(arguments[0])?;
    let key = arguments[1];
    let hash = m.heap.hash(key, table.by_identity);
    m.heap.charge(40);
    let same = |other: Value| other == key || (!table.by_identity && m.heap.equal(other, key));
    let mut places = table.index.range((hash, 0)..=(hash, usize::MAX)).map(|&(_, place)| place);
    Ok((hash, places.find(|&place| same(table.entries[place].1))))
}
