//! Sums, quotients and comparisons. Exact numbers have 64 bits; what overflows or does not divide becomes inexact.

use std::cmp::Ordering;

use flyby_base::{Result, fail};

use super::{Primitive, Shortcut, ordered, plain};
use crate::Number::{
    Exact, Inexact, {self},
};
use crate::{Machine, Value};

pub fn primitives() -> Vec<Primitive> {
    vec![
        plain("+ X …", |m, a| fold(m, a, 0, |x, y| Ok(combine(x, y, i64::checked_add, |x, y| x + y))))
            .or(Shortcut::Add),
        plain("* X …", |m, a| fold(m, a, 1, |x, y| Ok(multiply(x, y)))),
        plain("- X Y …", |m, a| match a {
            [Value::Real(bits)] => Ok((-f64::from_bits(*bits)).into()),
            _ => fold(m, a, 0, |x, y| Ok(combine(x, y, i64::checked_sub, |x, y| x - y))),
        })
        .or(Shortcut::Subtract),
        plain("/ X Y …", |m, a| fold(m, a, 1, divide)),
        plain("= X Y …", |m, a| ordered(a, |x| m.number(x), |x, y| compare(x, y).is_some_and(Ordering::is_eq)))
            .or(Shortcut::Equal),
        plain("< X Y …", |m, a| ordered(a, |x| m.number(x), |x, y| compare(x, y).is_some_and(Ordering::is_lt)))
            .or(Shortcut::Less),
        plain("> X Y …", |m, a| ordered(a, |x| m.number(x), |x, y| compare(x, y).is_some_and(Ordering::is_gt)))
            .or(Shortcut::Greater),
        plain("<= X Y …", |m, a| ordered(a, |x| m.number(x), |x, y| compare(x, y).is_some_and(Ordering::is_le))),
        plain(">= X Y …", |m, a| ordered(a, |x| m.number(x), |x, y| compare(x, y).is_some_and(Ordering::is_ge))),
        plain("min X Y …", |m, a| {
            fold(m, &[&a[..1], a].concat(), 0, |x, y| Ok(combine(x, y, |x, y| Some(x.min(y)), f64::min)))
        }),
        plain("max X Y …", |m, a| {
            fold(m, &[&a[..1], a].concat(), 0, |x, y| Ok(combine(x, y, |x, y| Some(x.max(y)), f64::max)))
        }),
        plain("square X", |m, a| m.number(a[0]).map(|x| multiply(x, x).into())),
        plain("quotient N D", |m, a| division(m, a, false).map(|parts| parts[0])),
        plain("remainder N D", |m, a| division(m, a, false).map(|parts| parts[1])),
        plain("modulo N D", |m, a| division(m, a, true).map(|parts| parts[1])),
        plain("truncate-quotient N D", |m, a| division(m, a, false).map(|parts| parts[0])),
        plain("truncate-remainder N D", |m, a| division(m, a, false).map(|parts| parts[1])),
        plain("truncate/ N D", |m, a| division(m, a, false).map(|parts| m.new_values(&parts))),
        plain("floor-quotient N D", |m, a| division(m, a, true).map(|parts| parts[0])),
        plain("floor-remainder N D", |m, a| division(m, a, true).map(|parts| parts[1])),
        plain("floor/ N D", |m, a| division(m, a, true).map(|parts| m.new_values(&parts))),
        plain("gcd N …", |m, a| fold(m, a, 0, gcd)),
        plain("lcm N …", |m, a| {
            fold(m, a, 1, |x, y| match gcd(x, y)? {
                zero if zero.real() == 0.0 => Ok(zero),
                common => Ok(magnitude(multiply(divide(x, common)?, y))),
            })
        }),
        plain("abs X", |m, a| Ok(magnitude(m.number(a[0])?).into())),
        plain("expt BASE POWER", |m, a| {
            let exactly = |base: i64, power: i64| base.checked_pow(power.try_into().ok()?);
            Ok(combine(m.number(a[0])?, m.number(a[1])?, exactly, libm::pow).into())
        }),
    ]
}

#[inline]
fn combine(x: Number, y: Number, exact: impl Fn(i64, i64) -> Option<i64>, real: impl Fn(f64, f64) -> f64) -> Number {
    match (x, y) {
        (Exact(x), Exact(y)) if let Some(result) = exact(x, y) => Exact(result),
        _ => Inexact(real(x.real(), y.real())),
    }
}

/// Folds the arguments with an operation. With fewer than two, it starts from `identity`.
#[inline]
fn fold(
    m: &Machine,
    arguments: &[Value],
    identity: i64,
    step: impl Fn(Number, Number) -> Result<Number>,
) -> Result<Value> {
    let (start, rest) =
        if arguments.len() < 2 { (Exact(identity), arguments) } else { (m.number(arguments[0])?, &arguments[1..]) };
    rest.iter().try_fold(start, |so_far, &next| step(so_far, m.number(next)?)).map(Value::from)
}

fn multiply(x: Number, y: Number) -> Number {
    combine(x, y, i64::checked_mul, |x, y| x * y)
}

fn magnitude(x: Number) -> Number {
    combine(x, x, |x, _| x.checked_abs(), |x, _| x.abs())
}

fn divide(x: Number, y: Number) -> Result<Number> {
    if y == Exact(0) {
        fail!("cannot divide by zero");
    }
    Ok(combine(x, y, |x, y| (x.checked_rem(y)? == 0).then(|| x / y), |x, y| x / y))
}

/// Exact even where the whole number has more digits than a float.
fn compare(x: &Number, y: &Number) -> Option<Ordering> {
    let whole = |number: Number| if let Exact(whole) = number { whole.into() } else { number.real() as i128 };
    let roughly = x.real().partial_cmp(&y.real())?;
    Some(roughly.then_with(|| whole(*x).cmp(&whole(*y))))
}

/// The quotient and the remainder. Like formulas, this takes fractions too.
fn division(m: &Machine, arguments: &[Value], floored: bool) -> Result<[Value; 2]> {
    let n = m.number(arguments[0])?;
    let d = m.number(arguments[1])?;
    if d.real() == 0.0 {
        fail!("cannot divide by zero");
    }
    let mut rest = combine(n, d, |n, d| Some(n.wrapping_rem(d)), |n, d| n % d);
    let mut whole = combine(n, d, i64::checked_div, |n, d| ((n - n % d) / d).round());
    if floored && rest.real() != 0.0 && (rest.real() < 0.0) != (d.real() < 0.0) {
        rest = combine(rest, d, i64::checked_add, |rest, d| rest + d);
        whole = combine(whole, Exact(1), i64::checked_sub, |whole, one| whole - one);
    }
    Ok([whole.into(), rest.into()])
}

fn gcd(mut x: Number, mut y: Number) -> Result<Number> {
    if let Some(odd) = [x, y].iter().find(|number| number.real().fract() != 0.0) {
        fail!("needs whole numbers, not {odd}");
    }
    while y.real() != 0.0 {
        (x, y) = (y, combine(x, y, |x, y| Some(x.wrapping_rem(y)), |x, y| x % y));
    }
    Ok(magnitude(combine(x, y, |x, _| Some(x), |x, _| x)))
}
