//! Pairs and lists.

use flyby_base::Result;

use super::{DONE, Primitive, Shortcut, plain};
use crate::{Machine, Value};

const PAIR_BYTES: usize = size_of::<[Value; 2]>();

/// `cadr` and its kin, each of which follows the letters of its name.
macro_rules! paths {
    ($($name:literal)*) => { [$(plain(concat!($name, " PAIR"), |m, a| follow(m, a[0], $name))),*] };
}

pub fn primitives() -> Vec<Primitive> {
    let mut all = vec![
        plain("cons CAR CDR", |m, a| Ok(m.heap.cons(a[0], a[1]))),
        plain("car PAIR", |m, a| Ok(m.pair(a[0])?[0])),
        plain("cdr PAIR", |m, a| Ok(m.pair(a[0])?[1])),
        plain("set-car! PAIR VALUE", |m, a| set(m, a[0], 0, a[1])),
        plain("set-cdr! PAIR VALUE", |m, a| set(m, a[0], 1, a[1])),
        plain("pair? VALUE", |_, a| Ok(matches!(a[0], Value::Pair(_)).into())),
        plain("null? VALUE", |_, a| Ok((a[0] == Value::Nil).into())).or(Shortcut::IsNull),
        plain("list? VALUE", |m, a| Ok((m.unroll(a[0]).1 == Value::Nil).into())),
        plain("list ITEM …", |m, a| Ok(m.new_list(a))),
        plain("cons* ITEM … TAIL", |m, a| Ok(m.prepend(&a[..a.len() - 1], a[a.len() - 1]))),
        plain("make-list COUNT [FILL]", |m, a| {
            m.reserve(m.count(a[0])?, PAIR_BYTES)?;
            Ok(m.new_list(&vec![a.get(1).copied().unwrap_or(Value::Unspecified); m.count(a[0])?]))
        }),
        plain("length LIST", |m, a| Ok(m.items(a[0])?.len().into())),
        plain("append LIST …", |m, a| {
            let Some((&last, lists)) = a.split_last() else { return Ok(Value::Nil) };
            lists.iter().try_rfold(last, |tail, &list| {
                let items = m.items(list)?;
                m.reserve(items.len(), PAIR_BYTES).map(|()| m.prepend(&items, tail))
            })
        }),
        plain("reverse LIST", |m, a| {
            Ok(m.items(a[0])?.into_iter().fold(Value::Nil, |rest, item| m.heap.cons(item, rest)))
        }),
        plain("list-copy LIST", |m, a| match m.unroll(a[0]) {
            (_, Value::Pair(_)) => Err(m.wrong("a list with an end", a[0])),
            (items, tail) => Ok(m.prepend(&items, tail)),
        }),
        plain("list-tail LIST COUNT", |m, a| skip(m, a, 0)),
        plain("list-ref LIST INDEX", |m, a| Ok(m.pair(skip(m, a, 1)?)?[0])),
        plain("list-set! LIST INDEX VALUE", |m, a| skip(m, a, 1).and_then(|pair| set(m, pair, 0, a[2]))),
        plain("memq ITEM LIST", |m, a| search(m, a[1], |item| Ok(item == a[0]))),
        plain("memv ITEM LIST", |m, a| search(m, a[1], |item| Ok(item == a[0]))),
        plain("assq KEY ALIST", associated),
        plain("assv KEY ALIST", associated),
    ];
    all.extend(paths!("caar" "cadr" "cdar" "cddr" "caaar" "caadr" "cadar" "caddr" "cdaar" "cdadr" "cddar" "cdddr"
        "caaaar" "caaadr" "caadar" "caaddr" "cadaar" "cadadr" "caddar" "cadddr"
        "cdaaar" "cdaadr" "cdadar" "cdaddr" "cddaar" "cddadr" "cdddar" "cddddr"));
    all
}

fn follow(m: &Machine, start: Value, name: &str) -> Result<Value> {
    let mut sides = name[1..name.len() - 1].bytes().map(|letter| usize::from(letter == b'd'));
    sides.try_rfold(start, |value, side| Some(m.heap.pair(value)?[side])).ok_or_else(|| m.wrong("more pairs", start))
}

fn set(m: &mut Machine, pair: Value, side: usize, value: Value) -> Result<Value> {
    let Value::Pair(index) = pair else { return Err(m.wrong("a pair", pair)) };
    m.heap.pairs[index as usize][side] = value;
    DONE
}

/// What is left of a list after so many items, which must have `more` items still.
fn skip(m: &Machine, arguments: &[Value], more: usize) -> Result<Value> {
    let count = m.count(arguments[1])?;
    // Only a circular list can have more items than the heap has pairs.
    let tails = std::iter::successors(Some(arguments[0]), |&tail| Some(m.heap.pair(tail)?[1]));
    m.heap.charge(count.min(m.heap.pairs.len()));
    let tail = tails.take(m.heap.pairs.len() + 1).nth(count).filter(|&tail| more == 0 || m.heap.pair(tail).is_some());
    tail.ok_or_else(|| m.wrong(&format!("a list of at least {}", count.saturating_add(more)), arguments[0]))
}

/// The tail that starts with the first item to pass `test`, or false.
fn search(m: &Machine, list: Value, test: impl Fn(Value) -> Result<bool>) -> Result<Value> {
    let mut tail = list;
    for _ in 0..m.heap.pairs.len() {
        m.heap.charge(1);
        match m.heap.pair(tail) {
            Some([item, _]) if test(item)? => return Ok(tail),
            Some([_, rest]) => tail = rest,
            None => break,
        }
    }
    if tail == Value::Nil { Ok(Value::FALSE) } else { Err(m.wrong("a list", list)) }
}

fn associated(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let found = search(m, arguments[1], |entry| Ok(m.pair(entry)?[0] == arguments[0]))?;
    Ok(m.heap.pair(found).map_or(found, |[entry, _]| entry))
}
