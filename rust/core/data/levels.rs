//! Columns of categories.

/// The code of a missing cell.
pub const MISSING: i16 = -1;

/// Numbers the levels as they first appear, so that neither their names nor their order can matter.
///
/// `labels` run from 0 to below `bound`, which fits an `i16`, with -1 for a missing cell.
/// Returns the labels that occur, in the order of their codes, and whether any cell is missing.
pub fn renumber<T: Copy + Into<i64>>(labels: &[T], bound: usize, codes: &mut [i16]) -> (Vec<usize>, bool) {
    const UNSEEN: i16 = -2;
    let mut code_of = vec![UNSEEN; bound + 1];
    let mut order = Vec::new();
    for (code, &label) in codes.iter_mut().zip(labels) {
        let known = &mut code_of[(label.into() + 1) as usize];
        if *known == UNSEEN {
            *known = if label.into() < 0 { MISSING } else { order.len() as i16 };
            order.extend(usize::try_from(label.into()));
        }
        *code = *known;
    }
    (order, code_of[0] == MISSING)
}
