//! Sorting numbered things into connected groups.

pub struct UnionFind {
    /// Always at most the item itself, so a group's root is its lowest member.
    parents: Vec<usize>,
}

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    pub fn root(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// Each item's group, numbered in the order of their lowest members, and the number of groups.
    pub fn into_groups(self) -> (Vec<usize>, usize) {
        let (mut groups, mut count) = (self.parents, 0);
        for item in 0..groups.len() {
            let is_root = groups[item] == item;
            groups[item] = if is_root { count } else { groups[groups[item]] };
            count += usize::from(is_root);
        }
        (groups, count)
    }
}
