//! What a query gives: printed for a command line, returned to Scheme.

use std::fmt;

use flyby_animation::{Name, Value};
use glam::DVec3;

pub enum QueryAnswer {
    Nothing,
    Value(Value),
    Name(Name),
    Point(DVec3),
    List(Vec<QueryAnswer>),
    /// Lists of numbers, which print in brackets.
    Json(Vec<QueryAnswer>),
}

impl QueryAnswer {
    pub fn number(number: impl Into<f64>) -> Self {
        Self::Value(Value::Number(number.into()))
    }

    pub fn text(text: &str) -> Self {
        Self::Value(text.into())
    }
}

/// A list of lists takes a line for each.
impl fmt::Display for QueryAnswer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nothing => Ok(()),
            Self::Value(value) => value.fmt(out),
            Self::Name(name) => out.write_str(name),
            Self::Point(point) => Self::List(point.to_array().map(|part| Self::Value(part.into())).into()).fmt(out),
            Self::Json(items) => out.write_str(&json(items)),
            Self::List(items) => {
                let separator = if matches!(items.first(), Some(Self::List(_))) { "\n" } else { " " };
                out.write_str(&items.iter().map(Self::to_string).collect::<Vec<_>>().join(separator))
            }
        }
    }
}

fn json(items: &[QueryAnswer]) -> String {
    let item = |item: &QueryAnswer| if let QueryAnswer::List(inner) = item { json(inner) } else { item.to_string() };
    format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(","))
}
