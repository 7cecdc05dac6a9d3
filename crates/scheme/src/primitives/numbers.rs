//! Kinds of number, rounding, the transcendental functions, and chance.

use flyby_base::{Result, fail};

use super::{DONE, Primitive, plain};
use crate::{Machine, Number, Value};

pub fn primitives() -> Vec<Primitive> {
    vec![
        plain("number? VALUE", |_, a| is(a, |_| true)),
        plain("complex? VALUE", |_, a| is(a, |_| true)),
        plain("real? VALUE", |_, a| is(a, |_| true)),
        plain("rational? VALUE", |_, a| is(a, f64::is_finite)),
        plain("integer? VALUE", |_, a| is(a, |x| x.fract() == 0.0)),
        plain("exact-integer? VALUE", |_, a| Ok(matches!(a[0], Value::Exact(_)).into())),
        plain("exact? X", |m, a| Ok(matches!(m.number(a[0])?, Number::Exact(_)).into())),
        plain("inexact? X", |m, a| Ok(matches!(m.number(a[0])?, Number::Inexact(_)).into())),
        plain("finite? X", |m, a| of(m, a, f64::is_finite)),
        plain("infinite? X", |m, a| of(m, a, f64::is_infinite)),
        plain("nan? X", |m, a| of(m, a, f64::is_nan)),
        plain("zero? X", |m, a| of(m, a, |x| x == 0.0)),
        plain("positive? X", |m, a| of(m, a, |x| x > 0.0)),
        plain("negative? X", |m, a| of(m, a, |x| x < 0.0)),
        plain("odd? N", |m, a| is_odd(m, a[0]).map(Value::from)),
        plain("even? N", |m, a| is_odd(m, a[0]).map(|odd| (!odd).into())),
        plain("floor X", |m, a| rounded(m, a[0], f64::floor)),
        plain("ceiling X", |m, a| rounded(m, a[0], f64::ceil)),
        plain("truncate X", |m, a| rounded(m, a[0], f64::trunc)),
        plain("round X", |m, a| rounded(m, a[0], f64::round_ties_even)),
        plain("numerator X", |m, a| rounded(m, a[0], |x| x * denominator(x))),
        plain(
            "denominator X",
            |m, a| if let Value::Exact(_) = a[0] { Ok(Value::Exact(1)) } else { of(m, a, denominator) },
        ),
        plain("exact X", exact),
        plain("inexact->exact X", exact),
        plain("inexact X", |m, a| of(m, a, |x| x)),
        plain("exact->inexact X", |m, a| of(m, a, |x| x)),
        plain("exp X", |m, a| of(m, a, libm::exp)),
        plain("log X [BASE]", |m, a| {
            Ok((libm::log(m.real(a[0])?) / a.get(1).map_or(Ok(1.0), |&base| m.real(base).map(libm::log))?).into())
        }),
        plain("sin RADIANS", |m, a| of(m, a, libm::sin)),
        plain("cos RADIANS", |m, a| of(m, a, libm::cos)),
        plain("tan RADIANS", |m, a| of(m, a, libm::tan)),
        plain("asin X", |m, a| of(m, a, libm::asin)),
        plain("acos X", |m, a| of(m, a, libm::acos)),
        plain("atan Y [X]", |m, a| Ok(libm::atan2(m.real(a[0])?, a.get(1).map_or(Ok(1.0), |&x| m.real(x))?).into())),
        plain("sqrt X", |m, a| match a[0] {
            Value::Exact(square @ 0..) if square.isqrt().pow(2) == square => Ok(Value::Exact(square.isqrt())),
            _ => of(m, a, f64::sqrt),
        }),
        plain("exact-integer-sqrt N", |m, a| match a[0] {
            Value::Exact(whole @ 0..) => {
                Ok(m.new_values(&[whole.isqrt(), whole - whole.isqrt().pow(2)].map(Value::Exact)))
            }
            other => Err(m.wrong("a whole number from 0 up", other)),
        }),
        plain("number->string X [RADIX]", |m, a| Ok(m.new_text(&in_radix(m.number(a[0])?, radix(m, a)?)?))),
        plain("string->number STRING [RADIX]", |m, a| {
            Ok(Number::parse(&m.text(a[0])?, radix(m, a)?).map_or(Value::FALSE, Value::from))
        }),
        plain(
            "random [LIMIT]: A number from 0 up to LIMIT, or 1, and whole if LIMIT is exact. A script gets the same \
             numbers every time that it runs.",
            |m, a| match a {
                [] => Ok(m.random.f64().into()),
                &[Value::Exact(limit @ 1..)] => Ok(Value::Exact(m.random.i64(0..limit))),
                &[limit] if m.real(limit)? > 0.0 => Ok((m.real(limit)? * m.random.f64()).into()),
                _ => Err(m.wrong("a limit above 0", a[0])),
            },
        ),
        plain("random-seed! N: Starts the numbers of random afresh, from a seed.", |m, a| {
            m.random.seed(m.real(a[0])?.to_bits());
            DONE
        }),
    ]
}

fn is(arguments: &[Value], test: fn(f64) -> bool) -> Result<Value> {
    Ok(arguments[0].as_number().is_some_and(|number| test(number.real())).into())
}

fn of<T: Into<Value>>(m: &Machine, arguments: &[Value], function: fn(f64) -> T) -> Result<Value> {
    Ok(function(m.real(arguments[0])?).into())
}

fn rounded(m: &Machine, value: Value, round: fn(f64) -> f64) -> Result<Value> {
    if let Value::Exact(_) = value { Ok(value) } else { of(m, &[value], round) }
}

fn is_odd(m: &Machine, value: Value) -> Result<bool> {
    match m.number(value)? {
        Number::Exact(whole) => Ok(whole % 2 != 0),
        Number::Inexact(real) if real.fract() == 0.0 => Ok(real % 2.0 != 0.0),
        Number::Inexact(_) => Err(m.wrong("a whole number", value)),
    }
}

fn denominator(x: f64) -> f64 {
    let powers = std::iter::successors(Some(1.0), |power| Some(power * 2.0));
    powers.take(1024).find(|power| (x * power).fract() == 0.0).unwrap_or(f64::INFINITY)
}

fn exact(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    match m.number(arguments[0])? {
        Number::Inexact(real) if let Some(whole) = Number::exactly(real) => Ok(whole.into()),
        real @ Number::Inexact(_) => {
            fail!("cannot make {real} exact: only whole numbers of 64 bits are; round it first")
        }
        whole => Ok(whole.into()),
    }
}

fn radix(m: &Machine, arguments: &[Value]) -> Result<u32> {
    match arguments.get(1) {
        None => Ok(10),
        Some(&Value::Exact(radix @ (2 | 8 | 10 | 16))) => Ok(radix as u32),
        Some(&other) => Err(m.wrong("a radix of 2, 8, 10 or 16", other)),
    }
}

pub(super) fn in_radix(number: Number, radix: u32) -> Result<String> {
    let sign = if number.real() < 0.0 { "-" } else { "" };
    Ok(match (number, radix) {
        (_, 10) => number.to_string(),
        (Number::Exact(whole), 2) => format!("{sign}{:b}", whole.unsigned_abs()),
        (Number::Exact(whole), 8) => format!("{sign}{:o}", whole.unsigned_abs()),
        (Number::Exact(whole), _) => format!("{sign}{:x}", whole.unsigned_abs()),
        _ => fail!("writes inexact numbers such as {number} only in radix 10"),
    })
}
