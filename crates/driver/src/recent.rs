/// The few values that were used last.
pub struct Recent<Key, Value> {
    /// The most recent last.
    entries: Vec<(Key, Value)>,
}

impl<Key, Value> Default for Recent<Key, Value> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<Key: PartialEq, Value: Clone> Recent<Key, Value> {
    pub fn get(&mut self, key: &Key) -> Option<Value> {
        let position = self.entries.iter().position(|(kept, _)| kept == key)?;
        self.entries[position..].rotate_left(1);
        self.entries.last().map(|(_, value)| value.clone())
    }

    /// Does not count as a use.
    pub fn iter(&self) -> impl Iterator<Item = &(Key, Value)> {
        self.entries.iter()
    }

    /// Forgets the oldest, so as to hold no more than `room`.
    pub fn keep(&mut self, key: Key, value: Value, room: usize) -> Value {
        self.entries.push((key, value.clone()));
        self.entries.drain(..self.entries.len().saturating_sub(room));
        value
    }
}
