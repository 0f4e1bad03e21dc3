//! Flags in `llc`'s spellings, wherever they stand: on our command line, in a `RUN` line or a pasted command, in a link
//! or in the page. [`table`] says what each one does.

mod in_text;
mod table;

use std::fmt;

pub use in_text::{flags_in_text, selects_passes};
pub use table::Effect;
pub(crate) use table::WHOLE_PIPELINE;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    /// Without its dashes.
    pub name: String,
    pub value: Option<String>,
}

/// Gives the flags, and the words that are neither a flag nor a flag's value. As in `llc`, a flag has one dash or two,
/// and its value follows `=` or a space.
pub fn split(words: impl IntoIterator<Item = impl Into<String>>) -> (Vec<Flag>, Vec<String>) {
    let mut words = words.into_iter().map(Into::<String>::into);
    let (mut flags, mut others) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let body = word.strip_prefix("--").or(word.strip_prefix('-')).unwrap_or_default();
        if body.is_empty() {
            others.push(word);
        } else if let Some((name, value)) = body.split_once('=') {
            flags.push(Flag::new(name, value));
        } else if let Some(takes_value) = table::takes_value(body) {
            flags.push(Flag { name: body.to_owned(), value: if takes_value { words.next() } else { None } });
        } else if body.starts_with(table::JOINED_TO_VALUE) {
            flags.push(Flag::new(&body[..1], &body[1..]));
        } else {
            flags.push(Flag { name: body.to_owned(), value: None });
        }
    }
    (flags, others)
}

/// The same words with one for each flag, as `-name` or `-name=value`.
pub fn canonical(words: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let (flags, others) = split(words);
    flags.iter().map(Flag::to_string).chain(others).collect()
}

/// Splits a line as a POSIX shell would.
pub fn shell_words(line: &str) -> Result<Vec<String>, String> {
    shlex::split(line).ok_or_else(|| "a quotation mark is not closed".to_owned())
}

impl Flag {
    pub fn new(name: &str, value: &str) -> Self {
        Self { name: name.to_owned(), value: Some(value.to_owned()) }
    }

    /// Fails for a name that neither we nor `llc` know.
    pub fn effect(&self) -> Result<Effect, String> {
        let name = &self.name;
        table::effect(name).ok_or_else(|| match lanescope_target::nearest(name, table::names()) {
            Some(nearest) => format!("there is no flag -{name}; did you mean -{nearest}?"),
            None => format!("there is no flag -{name}, in Lanescope or in llc"),
        })
    }

    pub fn is_in_llc(&self) -> bool {
        table::is_in_llc(&self.name)
    }

    pub fn takes_value(&self) -> bool {
        table::takes_value(&self.name) == Some(true)
    }

    /// Whether it may stand alone, or have any value after `=`.
    pub fn may_take_value(&self) -> bool {
        table::WITH_OPTIONAL_VALUE.contains(&self.name.as_str())
    }

    pub fn text(&self) -> Result<&str, String> {
        self.value.as_deref().ok_or_else(|| format!("-{} needs a value", self.name))
    }

    pub fn number(&self) -> Result<usize, String> {
        let text = self.text()?;
        text.parse().map_err(|_| format!("-{} needs a number, not '{text}'", self.name))
    }

    /// The value of a flag that is on or off.
    pub fn is_on(&self) -> Result<bool, String> {
        match self.value.as_deref() {
            None | Some("" | "1" | "true" | "True" | "TRUE") => Ok(true),
            Some("0" | "false" | "False" | "FALSE") => Ok(false),
            Some(other) => Err(format!("-{} takes true or false, not '{other}'", self.name)),
        }
    }

    /// The value, which for a switch is `true` or `false`.
    pub fn setting(&self) -> Result<String, String> {
        if self.takes_value() { self.text().map(str::to_owned) } else { self.is_on().map(|on| on.to_string()) }
    }

    /// For a POSIX shell. A control character would end a `RUN` line, so it becomes a space.
    pub fn quoted(&self) -> String {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "+-_.,".contains(letter);
        match &self.value {
            Some(value) if !value.chars().all(is_plain) => {
                let value = value.replace(char::is_control, " ");
                format!("-{}={}", self.name, shlex::try_quote(&value).expect("no NUL is left"))
            }
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.value {
            Some(level) if self.name == "O" => write!(out, "-O{level}"),
            Some(value) => write!(out, "-{}={value}", self.name),
            None => write!(out, "-{}", self.name),
        }
    }
}
