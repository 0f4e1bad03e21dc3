//! Look-ups in the tables that pair MIR's keywords with their meanings, which the parser and the printer share.

pub(crate) fn meaning<T: Clone>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == word).map(|(_, meaning)| meaning.clone())
}

pub(crate) fn word<T: PartialEq>(table: &[(&'static str, T)], meaning: &T) -> &'static str {
    table.iter().find(|(_, known)| known == meaning).expect("the table has a word for each meaning").0
}
