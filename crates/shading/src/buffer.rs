//! A list that reuses its items.

use std::ops::{Deref, DerefMut};

/// Like a `Vec`, but a new item holds whatever was in its place before. Packets are large, and
/// whoever adds one overwrites it anyway.
#[derive(Debug, Default)]
pub(crate) struct Buffer<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Default> Buffer<T> {
    #[inline(always)]
    pub(crate) fn resize(&mut self, len: usize) -> &mut [T] {
        if self.items.len() < len {
            self.grow(len);
        }
        self.len = len;
        self
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds an item, for the caller to fill in.
    #[inline(always)]
    pub(crate) fn push(&mut self) -> &mut T {
        let index = self.len;
        &mut self.resize(index + 1)[index]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.items.resize_with(len, T::default);
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}
