//! Work on several things at a time with the feature `parallel`, and on one after the other without it.

#[cfg(feature = "parallel")]
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    use rayon::prelude::*;

    items.par_iter().with_max_len(1).map(work).collect()
}

#[cfg(not(feature = "parallel"))]
pub fn map<T, R>(items: &[T], work: impl Fn(&T) -> R) -> Vec<R> {
    items.iter().map(work).collect()
}

#[cfg(feature = "parallel")]
pub use rayon::current_num_threads as threads;

#[cfg(not(feature = "parallel"))]
pub fn threads() -> usize {
    1
}
