//! A list whose greatest length is known, so that adding to it needs no branch.
//!
//! Whether a block or a bundle is new to a region is as good as random, and a wrong guess costs the processor more than
//! all the rest of that step.

pub(super) struct BoundedList<T> {
    /// One longer than the bound, for an item that is written but not counted.
    items: Vec<T>,
    length: usize,
}

impl<T: Copy> BoundedList<T> {
    pub fn new(bound: usize, filler: T) -> Self {
        Self { items: vec![filler; bound + 1], length: 0 }
    }

    #[inline]
    pub fn push_if(&mut self, condition: bool, item: T) {
        self.items[self.length] = item;
        self.length += usize::from(condition);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        Some(self.items[self.length])
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Leaves the list empty.
    #[inline]
    pub fn take_all(&mut self) -> &[T] {
        &self.items[..std::mem::take(&mut self.length)]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.items[..self.length]
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.items[..self.length]
    }
}
