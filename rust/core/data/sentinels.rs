//! Codes for "unknown" among numbers, such as -99 and 99999.

use super::Numbers;
use super::profile::{FEW_VALUES, Profile};

/// A code lies at least this many times further from the median than any measurement.
const LEAST_GAP: f64 = 2.0;
/// Among a few values any gap may be part of a design, so there a code must also dwarf the others.
const LEAST_RATIO: f64 = 3.0;

/// The values at either end of a column that look like codes.
pub fn sentinels(table: &Numbers, column: usize, profile: &Profile) -> Vec<f64> {
    let mut found = Vec::new();
    if !is_nines(profile.least) && !is_nines(profile.most) {
        return found;
    }
    let mut cells: Vec<f64> =
        (0..table.rows()).map(|row| table.get(row, column)).filter(|v| !v.is_nan()).collect();
    cells.sort_unstable_by(f64::total_cmp);
    // Surveys use several codes at once, so each is judged against the cells that are none.
    let mut ties: Vec<&[f64]> = cells.chunk_by(|a, b| a == b).collect();
    let mut suspects = Vec::new();
    while ties.len() > 2 && is_nines(ties[ties.len() - 1][0]) && !is_nines_beside(&ties, ties.len() - 1) {
        suspects.extend(ties.pop());
    }
    while ties.len() > 2 && is_nines(ties[0][0]) && !is_nines_beside(&ties, 0) {
        suspects.push(ties.remove(0));
    }
    let others = ties.concat();
    let (least, median, most) = (others[0], others[others.len() / 2], others[others.len() - 1]);
    for suspect in suspects {
        let code = suspect[0];
        let is_far = (code - median).abs() > LEAST_GAP * (most - median).max(median - least)
            && (ties.len() > FEW_VALUES || code.abs() > LEAST_RATIO * most.max(-least));
        // A lone 99 may well be a measurement.
        let is_usual = suspect.len() > 1 || code.abs() >= 999.0;
        if is_usual && ((code.abs() >= 99.0 && is_far) || (code < 0.0 && least >= 0.0)) {
            found.push(code);
        }
    }
    found
}

/// Whether most other values end in 9 too, as prices do.
fn is_nines_beside(ties: &[&[f64]], place: usize) -> bool {
    let ends_in_nine = |ties: &[f64]| ties[0].to_string().ends_with('9') && ties[0].abs() > 9.0;
    let others = ties.iter().enumerate().filter(|other| other.0 != place).take(50);
    2 * others.clone().filter(|other| ends_in_nine(other.1)).count() > others.count()
}

/// -9, 99, -999, 9999.9 and the like.
pub fn is_nines(cell: f64) -> bool {
    (cell >= 99.0 || cell <= -9.0)
        && (cell * 1e3).fract() == 0.0
        && cell.abs().to_string().bytes().all(|digit| matches!(digit, b'9' | b'.'))
}
