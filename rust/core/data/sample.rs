//! The one sampler of rows.

/// Up to `most` rows, in ascending order and the same at every call: one from each stretch of the table.
/// Every n-th row could fall in step with the design of an experiment.
pub fn spread_rows(rows: usize, most: usize) -> Vec<usize> {
    if rows <= most {
        return (0..rows).collect();
    }
    let pick = |i: usize| {
        let (start, end) = (i * rows / most, (i + 1) * rows / most);
        start + ((i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % (end - start)
    };
    (0..most).map(pick).collect()
}
