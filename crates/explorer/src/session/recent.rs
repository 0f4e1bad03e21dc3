/// The few values that were used last.
pub struct Recent<Key, Value, const KEPT: usize> {
    /// The most recent last.
    entries: Vec<(Key, Value)>,
}

impl<Key, Value, const KEPT: usize> Default for Recent<Key, Value, KEPT> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<Key: PartialEq, Value: Clone, const KEPT: usize> Recent<Key, Value, KEPT> {
    pub fn get(&mut self, key: &Key) -> Option<Value> {
        let position = self.entries.iter().position(|(kept, _)| kept == key)?;
        self.entries[position..].rotate_left(1);
        self.entries.last().map(|(_, value)| value.clone())
    }

    pub fn keep(&mut self, key: Key, value: Value) -> Value {
        if self.entries.len() == KEPT {
            self.entries.remove(0);
        }
        self.entries.push((key, value.clone()));
        value
    }
}
