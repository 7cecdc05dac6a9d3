//! The star catalogue, as `build.rs` has packed it.

static RECORDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stars"));
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/star-names"));

pub struct CatalogueStar {
    /// Both angles are in degrees.
    pub right_ascension: f64,
    pub declination: f64,
    pub magnitude: f32,
    /// B−V.
    pub color_index: f32,
}

fn unpack(&[a0, a1, a2, a3, d0, d1, d2, d3, m0, m1, c0, c1]: &[u8; 12]) -> CatalogueStar {
    CatalogueStar {
        right_ascension: f64::from(i32::from_le_bytes([a0, a1, a2, a3])) / 1e4,
        declination: f64::from(i32::from_le_bytes([d0, d1, d2, d3])) / 1e4,
        magnitude: f32::from(i16::from_le_bytes([m0, m1])) / 100.0,
        color_index: f32::from(i16::from_le_bytes([c0, c1])) / 100.0,
    }
}

pub fn all() -> impl Iterator<Item = CatalogueStar> {
    RECORDS.as_chunks().0.iter().map(unpack)
}

/// The stars that have proper names.
pub fn named() -> impl Iterator<Item = (&'static str, CatalogueStar)> {
    NAMES.lines().filter_map(|line| {
        let (index, name) = line.split_once(' ')?;
        Some((name, unpack(RECORDS.as_chunks().0.get(index.parse::<usize>().ok()?)?)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_changes_no_number_of_the_table() {
        type Columns = (u32, String, String, f64, f64, f32, Option<f32>);
        let rows: Vec<Columns> = crate::table!("stars/stars.csv");
        let numbers = |star: CatalogueStar| (star.right_ascension, star.declination, star.magnitude, star.color_index);
        let written = rows.iter().map(|row| (&*row.1, (row.3, row.4, row.5, row.6.unwrap_or(0.5))));
        assert!(all().map(numbers).eq(written.clone().map(|(_, numbers)| numbers)));
        assert!(named().map(|(name, star)| (name, numbers(star))).eq(written.filter(|(name, _)| !name.is_empty())));
    }
}
