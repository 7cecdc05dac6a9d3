//! Numbers as Scheme writes them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Exact(i64),
    Inexact(f64),
}

impl Number {
    pub fn real(self) -> f64 {
        match self {
            Self::Exact(whole) => whole as f64,
            Self::Inexact(real) => real,
        }
    }

    /// The exact number equal to `real`, if there is one.
    pub fn exactly(real: f64) -> Option<Self> {
        (real.fract() == 0.0 && (i64::MIN as f64..i64::MAX as f64).contains(&real)).then_some(Self::Exact(real as i64))
    }

    /// Reads a number with any of the prefixes `#x`, `#o`, `#b`, `#d`, `#e` and `#i`. A ratio becomes its quotient.
    pub fn parse(text: &str, mut radix: u32) -> Option<Self> {
        if !text.starts_with(|c: char| c.is_digit(radix) || "#+-.−".contains(c)) {
            return None;
        }
        // Word processors and web pages turn a hyphen into a minus sign.
        let text = text.to_ascii_lowercase().replace('−', "-");
        let mut digits = text.as_str();
        let mut exact = None;
        while let Some(rest) = digits.strip_prefix('#') {
            match rest.chars().next()? {
                'x' => radix = 16,
                'o' => radix = 8,
                'b' => radix = 2,
                'd' => radix = 10,
                kind @ ('e' | 'i') => exact = Some(kind == 'e'),
                _ => return None,
            }
            digits = &rest[1..];
        }
        let number = match digits.split_once('/') {
            Some((above, below)) => {
                let above = i64::from_str_radix(above, radix).ok()?;
                let below = u32::from_str_radix(below, radix).ok()?;
                match above.checked_rem(below.into())? {
                    0 => Self::Exact(above / i64::from(below)),
                    _ => Self::Inexact(above as f64 / f64::from(below)),
                }
            }
            None => Self::plain(digits, radix)?,
        };
        match (exact, number) {
            (Some(true), Self::Inexact(real)) => Self::exactly(real),
            (Some(false), _) => Some(Self::Inexact(number.real())),
            _ => Some(number),
        }
    }

    fn plain(digits: &str, radix: u32) -> Option<Self> {
        if let Ok(whole) = i64::from_str_radix(digits, radix) {
            return Some(Self::Exact(whole));
        }
        let decimal = radix == 10 && digits.chars().all(|c| c.is_ascii_digit() || "+-.e".contains(c));
        Some(Self::Inexact(match digits {
            "+inf.0" => f64::INFINITY,
            "-inf.0" => f64::NEG_INFINITY,
            "+nan.0" | "-nan.0" => f64::NAN,
            _ if decimal => digits.parse().ok()?,
            _ => return None,
        }))
    }
}

/// The shortest text that reads back as the same number.
impl std::fmt::Display for Number {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Exact(whole) => write!(out, "{whole}"),
            Self::Inexact(real) if real.is_nan() => out.write_str("+nan.0"),
            Self::Inexact(real) if real.is_infinite() => out.write_str(if real > 0.0 { "+inf.0" } else { "-inf.0" }),
            Self::Inexact(real) if real == 0.0 || (1e-7..1e21).contains(&real.abs()) => {
                write!(out, "{real}{}", if real.fract() == 0.0 { ".0" } else { "" })
            }
            Self::Inexact(real) => match format!("{real:e}") {
                text if text.contains('.') => out.write_str(&text),
                text => out.write_str(&text.replace('e', ".0e")),
            },
        }
    }
}
