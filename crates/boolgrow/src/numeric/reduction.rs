//! Parallel reduction whose result does not depend on the number of threads.

/// Applies `fold` in parallel to chunks of at most `max_chunk_length` of `items`, and combines the results
/// with `merge` in a binary tree. The chunks and the tree depend only on the number of items.
pub(crate) fn reduce_pairwise<T: Sync, R: Send>(
    items: &[T],
    max_chunk_length: usize,
    fold: &(impl Fn(&[T]) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    if items.len() <= max_chunk_length {
        return fold(items);
    }
    let (left_items, right_items) = items.split_at(items.len() / 2);
    let (left, right) = rayon::join(
        || reduce_pairwise(left_items, max_chunk_length, fold, merge),
        || reduce_pairwise(right_items, max_chunk_length, fold, merge),
    );
    merge(left, right)
}
