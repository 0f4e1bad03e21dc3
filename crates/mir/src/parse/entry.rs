//! Takes typed values out of a YAML map, reading scalars as LLVM's YAML reader does.

use std::ops::Range;

use super::Parsed;
use crate::words::meaning;
use crate::{Diagnostic, Yaml};

/// A map from which fields are taken one by one. What is left at the end is not modelled.
pub(super) struct Entry<'a> {
    text: &'a str,
    pub fields: Vec<(String, Yaml)>,
    /// Where to point at a field that is missing.
    near: Range<usize>,
}

pub(super) struct Scalar {
    pub text: String,
    /// Empty if the whole text does not have it just so, as where it has escapes.
    pub span: Range<usize>,
}

impl Scalar {
    pub fn of(text: &str, value: Yaml) -> Option<Self> {
        let Yaml::Scalar { text: own, offset, .. } = value else { return None };
        let as_written = text.get(offset..).is_some_and(|rest| rest.starts_with(&own));
        Some(Self { span: offset..offset + if as_written { own.len() } else { 0 }, text: own })
    }

    fn must_be(&self, key: &str, what: &str) -> Diagnostic {
        Diagnostic::new(self.span.clone(), format!("'{key}' must be {what}, not '{}'", self.text))
    }
}

impl<'a> Entry<'a> {
    /// `text` is the whole text, and `near` is what to point at if the map has nothing to point at.
    pub fn new(text: &'a str, map: Yaml, near: Range<usize>) -> Self {
        let first = map.entries().iter().map(|(_, value)| value).chain([&map]).find_map(Yaml::offset);
        let near = first.map_or(near, |offset| offset..offset);
        let fields = if let Yaml::Map { entries, .. } = map { entries } else { Vec::new() };
        Self { text, fields, near }
    }

    pub fn take(&mut self, key: &str) -> Option<Yaml> {
        let position = self.fields.iter().position(|(name, _)| name == key)?;
        Some(self.fields.remove(position).1)
    }

    pub fn map(&mut self, key: &str) -> Self {
        let map = self.take(key).unwrap_or(Yaml::inline_map([]));
        Self::new(self.text, map, self.near.clone())
    }

    pub fn list(&mut self, key: &str) -> Vec<Yaml> {
        if let Some(Yaml::List { items, .. }) = self.take(key) { items } else { Vec::new() }
    }

    pub fn maps(&mut self, key: &str) -> Vec<Self> {
        self.list(key).into_iter().map(|map| Self::new(self.text, map, self.near.clone())).collect()
    }

    pub fn scalars(&mut self, key: &str) -> Vec<Scalar> {
        self.list(key).into_iter().filter_map(|item| Scalar::of(self.text, item)).collect()
    }

    /// Nothing if it is absent or empty.
    pub fn scalar(&mut self, key: &str) -> Option<Scalar> {
        let scalar = Scalar::of(self.text, self.take(key)?)?;
        (!scalar.text.is_empty() && scalar.text != "<none>").then_some(scalar)
    }

    pub fn required(&mut self, key: &str) -> Parsed<Scalar> {
        self.scalar(key)
            .ok_or_else(|| Diagnostic::new(self.near.clone(), format!("this entry needs the field '{key}'")))
    }

    fn read<T>(&mut self, key: &str, what: &str, read: impl Fn(&str) -> Option<T>) -> Parsed<Option<T>> {
        self.scalar(key).map(|scalar| read(&scalar.text).ok_or_else(|| scalar.must_be(key, what))).transpose()
    }

    pub fn stated_flag(&mut self, key: &str) -> Parsed<Option<bool>> {
        self.read(key, "true or false", crate::yaml::boolean)
    }

    pub fn flag(&mut self, key: &str) -> Parsed<bool> {
        Ok(self.stated_flag(key)?.unwrap_or(false))
    }

    pub fn stated_number<T: TryFrom<i128>>(&mut self, key: &str) -> Parsed<Option<T>> {
        self.read(key, "a number in its range", crate::yaml::integer)
    }

    pub fn number<T: TryFrom<i128> + Default>(&mut self, key: &str) -> Parsed<T> {
        Ok(self.stated_number(key)?.unwrap_or_default())
    }

    /// A number that names something, and where it stands.
    pub fn id(&mut self, key: &str) -> Parsed<(u32, Range<usize>)> {
        let scalar = self.required(key)?;
        let number = crate::yaml::integer::<i32>(&scalar.text).and_then(|number| u32::try_from(number).ok());
        Ok((number.ok_or_else(|| scalar.must_be(key, "a number"))?, scalar.span))
    }

    /// Nothing if it is absent or 0.
    pub fn alignment(&mut self, key: &str) -> Parsed<Option<u64>> {
        let read = |text: &str| text.parse().ok().filter(|&bytes: &u64| bytes == 0 || bytes.is_power_of_two());
        Ok(self.read(key, "0 or a power of two", read)?.filter(|&bytes| bytes > 0))
    }

    pub fn word<T: Clone + Default>(&mut self, key: &str, table: &[(&str, T)]) -> Parsed<T> {
        let Some(scalar) = self.scalar(key) else { return Ok(T::default()) };
        meaning(table, &scalar.text).ok_or_else(|| {
            let words: Vec<_> = table.iter().map(|(word, _)| *word).collect();
            scalar.must_be(key, &format!("one of {}", words.join(", ")))
        })
    }
}
