//! A table with an entry for each local name of a function.

use rustc_hash::FxHashMap;

/// Clang numbers most locals from 0 on, and those need no hashing.
pub(super) struct ByName<'a, T> {
    numbered: Vec<Option<T>>,
    /// A higher number is treated as a word, so that a short text cannot ask for a long list.
    limit: usize,
    named: FxHashMap<&'a str, Option<T>>,
}

impl<'a, T> ByName<'a, T> {
    /// `body` is the function's text.
    pub fn new(body: &str) -> Self {
        Self { numbered: Vec::new(), limit: body.len() / 8, named: FxHashMap::default() }
    }

    fn number(&self, name: &str) -> Option<usize> {
        let append = |number: usize, byte: u8| byte.is_ascii_digit().then(|| 10 * number + usize::from(byte - b'0'));
        let number = if (1..=9).contains(&name.len()) { name.bytes().try_fold(0, append) } else { None };
        number.filter(|&number| number < self.limit)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        match self.number(name) {
            Some(number) => self.numbered.get_mut(number)?.as_mut(),
            None => self.named.get_mut(name)?.as_mut(),
        }
    }

    #[inline]
    pub fn entry(&mut self, name: &'a str) -> &mut Option<T> {
        let Some(number) = self.number(name) else { return self.named.entry(name).or_default() };
        if number >= self.numbered.len() {
            self.numbered.resize_with(number + 256, || None);
        }
        &mut self.numbered[number]
    }
}

#[cfg(test)]
mod tests {
    use super::ByName;

    #[test]
    fn numbers_and_words_are_told_apart() {
        let names = ["0", "7", "7x", "", "p.addr", "99999999999999999999999"];
        let mut table = ByName::new(&" ".repeat(800));
        for (position, name) in names.into_iter().enumerate() {
            *table.entry(name) = Some(position);
        }
        assert_eq!(names.map(|name| table.get_mut(name).copied()), [0, 1, 2, 3, 4, 5].map(Some));
        assert_eq!(["3", "8", "q"].map(|name| table.get_mut(name).copied()), [None; 3]);
    }
}
