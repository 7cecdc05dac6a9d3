//! The periodic table.

use std::sync::LazyLock;

use flyby_base::table;
use serde::{Deserialize, Serialize};

/// An atomic number, or 0 for an atom whose element is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Element(u8);

#[derive(Deserialize)]
struct ElementRow {
    symbol: String,
    van_der_waals: f32,
    covalent: f32,
}

static ROWS: LazyLock<Vec<ElementRow>> = LazyLock::new(|| table!("molecules/elements.csv"));

impl Element {
    pub const H: Self = Self(1);
    pub const C: Self = Self(6);
    pub const N: Self = Self(7);
    pub const O: Self = Self(8);
    pub const P: Self = Self(15);
    pub const S: Self = Self(16);

    /// The element with this symbol in any case. Deuterium and tritium are hydrogen.
    pub fn named(symbol: &str) -> Option<Self> {
        let symbol = if matches!(symbol, "D" | "T") { "H" } else { symbol };
        Self::numbered(ROWS.iter().position(|row| row.symbol.eq_ignore_ascii_case(symbol))?)
    }

    pub fn numbered(number: usize) -> Option<Self> {
        (1..ROWS.len()).contains(&number).then_some(Self(number as u8))
    }

    fn row(self) -> &'static ElementRow {
        ROWS.get(usize::from(self.0)).unwrap_or(&ROWS[0])
    }

    pub fn symbol(self) -> &'static str {
        &self.row().symbol
    }

    /// Its van der Waals radius.
    pub fn radius(self) -> f32 {
        self.row().van_der_waals
    }

    pub fn covalent_radius(self) -> f32 {
        self.row().covalent
    }
}
