//! Permalinks: `#v1.`, then unpadded base64url of raw DEFLATE of a JSON object.
//!
//! Every link ever made must open, so a field is never removed or given another meaning. `docs/links.md` describes
//! them, and `tests/links` holds links that must keep opening.

mod upgrade;

use std::hash::Hasher;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use lanescope_driver::{Document, Moment, Needs, Request, Version};
use lanescope_mir::PrintOptions;
use lanescope_target::Pack;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use serde::{Deserialize, Serialize};

const VERSION: &str = "v1";
const LIMIT_MIB: usize = 64;
const BEST_COMPRESSION: u8 = 9;

/// Everything that the user has chosen. Steps go by name, so that a link outlasts a change to the pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Link {
    pub source: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Of the code that the author saw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,

    // As in `Request`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skip: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resume: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compare: Option<Vec<String>>,

    /// How many of the pass's decisions have been made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<usize>,
    /// The step that the diff starts from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub register: Option<String>,
    /// The stripe of `register`, by name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lane: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned: Vec<String>,
    /// The register to whose instructions the code is folded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    /// Which of the pass's findings is drawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<usize>,
    /// Whether the selected instruction is opened into its slots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slots: Option<bool>,
    /// The open tab of the inspector.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<String>,
}

/// How a step's code is laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Layout {
    /// One pane, with an edited instruction's old line above its new one.
    #[default]
    Unified,
    /// The code before the step beside the code after it.
    SideBySide,
    /// One pane, without the old lines.
    Result,
    /// The code after the step, compared with nothing.
    Plain,
}

/// The JSON object in an address.
#[derive(Serialize, Deserialize)]
struct Stored<Fields> {
    #[serde(flatten)]
    link: Fields,
    /// Whether its flags, and those in its text, are to be taken as they would be on the command line.
    #[serde(default)]
    strict: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("this is not a Lanescope link: its address should end in '#{VERSION}.' and the data")]
    NotALink,
    #[error("the link is of version {0}, which this release of Lanescope cannot read")]
    Version(u32),
    #[error("the link is cut short or damaged: {0}")]
    Damaged(String),
    #[error("the link holds more than the limit of {LIMIT_MIB} MiB")]
    TooLong,
}

impl Link {
    /// What follows the `#`.
    pub fn to_fragment(&self) -> Result<String, LinkError> {
        let json = serde_json::to_vec(&Stored { link: self, strict: true }).expect("a link is plain data");
        if json.len() > LIMIT_MIB << 20 {
            return Err(LinkError::TooLong);
        }
        Ok(format!("{VERSION}.{}", URL_SAFE_NO_PAD.encode(compress_to_vec(&json, BEST_COMPRESSION))))
    }

    /// For a view that an earlier release stored in some other way than as a link.
    pub fn upgraded(mut self) -> Self {
        upgrade::upgrade(&mut self);
        self
    }

    /// Takes a whole address, or its fragment with or without the `#`.
    pub fn from_fragment(address: &str) -> Result<Self, LinkError> {
        let fragment = address.split_once('#').map_or(address, |(_, fragment)| fragment).trim();
        let (version, data) = fragment.split_once('.').ok_or(LinkError::NotALink)?;
        if version != VERSION {
            let number = version.strip_prefix('v').and_then(|digits| digits.parse().ok());
            return Err(number.map_or(LinkError::NotALink, LinkError::Version));
        }
        let damaged = |cause: &str| LinkError::Damaged(cause.to_owned());
        let deflated = URL_SAFE_NO_PAD.decode(data).map_err(|_| damaged("its data is not whole base64url"))?;
        let json = decompress_to_vec_with_limit(&deflated, LIMIT_MIB << 20).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => LinkError::TooLong,
            _ => damaged("its data does not inflate"),
        })?;
        let Stored { mut link, strict } = serde_json::from_slice(&json).map_err(|error| damaged(&error.to_string()))?;
        if !strict {
            upgrade::upgrade(&mut link);
        }
        Ok(link)
    }

    pub fn request(&self) -> Request {
        let Self { flags, function, skip, after, resume, compare, .. } = self.clone();
        Request { flags, function, skip, after, resume, compare }
    }

    /// Runs the steps up to `pass` and records the digest. Fails if the page would not show what the link names.
    pub fn seal(&mut self, pack: &Arc<Pack>) -> Result<(), String> {
        let document = Document::read(self.source.clone(), self.request(), &mut |_| {});
        if let Some(name) = self.function.as_deref().filter(|name| !document.input().function_names().contains(name)) {
            return Err(format!("the text has no function '{name}'"));
        }
        // A text with errors is worth sharing too, but it has no result.
        let Some(mut run) = document.open(document.requested_function(), pack, Needs::EVERYTHING).1 else {
            return Ok(());
        };
        let step = match &self.pass {
            Some(name) => run.step_named(name).ok_or_else(|| format!("the function has no step '{name}'"))?,
            None => 0,
        };
        let version = run.advance_to(step).and_then(|()| run.version_at(Moment { step, decisions: self.decision }));
        self.digest = version.ok().map(|version| digest(&version));
        Ok(())
    }
}

/// FNV-1a of the function's body and then its assignments. Links hold these, so the recipe is fixed.
pub fn digest(version: &Version) -> String {
    let function = version.function();
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(function.body_text(PrintOptions::default()).as_bytes());
    for reg in function.vregs().filter_map(|vreg| version.snapshot.allocation.assigned[vreg]) {
        hasher.write(function.reg_text(reg).as_bytes());
    }
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fragment_of(json: &[u8]) -> String {
        format!("v1.{}", URL_SAFE_NO_PAD.encode(compress_to_vec(json, 1)))
    }

    fn sample() -> Link {
        let source = include_str!("../../../../web/examples/x86.mir").to_owned();
        Link { source, note: Some("é😀\"</script>".to_owned()), decision: Some(3), ..Link::default() }
    }

    #[test]
    fn a_link_survives_its_address() {
        let address = format!("https://example.org/a.b/#{}\n", sample().to_fragment().unwrap());
        assert_eq!(Link::from_fragment(&address), Ok(sample()));
    }

    #[test]
    fn only_the_source_is_required_and_unknown_fields_are_ignored() {
        let link = Link::from_fragment(&fragment_of(br#"{"later": [{}], "source": "x"}"#));
        assert_eq!(link, Ok(Link { source: "x".to_owned(), ..Link::default() }));
        assert!(Link::from_fragment(&fragment_of(b"{}")).unwrap_err().to_string().contains("source"));
    }

    #[test]
    fn other_fragments_are_told_apart() {
        assert_eq!(Link::from_fragment("#v2.AAAA"), Err(LinkError::Version(2)));
        assert_eq!(Link::from_fragment("#section.1"), Err(LinkError::NotALink));
    }

    #[test]
    fn inflating_stops_at_the_limit() {
        assert_eq!(Link::from_fragment(&fragment_of(&vec![b' '; (LIMIT_MIB << 20) + 1])), Err(LinkError::TooLong));
    }

    #[test]
    fn every_cut_is_noticed() {
        let fragment = sample().to_fragment().unwrap();
        for end in "v1.".len()..fragment.len() {
            assert!(matches!(Link::from_fragment(&fragment[..end]), Err(LinkError::Damaged(_))), "{end}");
        }
    }

    #[test]
    fn a_mutated_link_is_refused_or_is_a_link() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut mutate = |original: &[u8]| {
            let mut bytes = original.to_vec();
            for _ in 0..random.usize(1..4) {
                let (at, byte) = (random.usize(..bytes.len()), original[random.usize(..original.len())]);
                bytes.splice(at..at + random.usize(..2), std::iter::repeat_n(byte, random.usize(..3)));
            }
            bytes
        };
        let (fragment, json) = (sample().to_fragment().unwrap(), serde_json::to_vec(&sample()).unwrap());
        let mut refused = 0;
        for _ in 0..500 {
            for mutant in [String::from_utf8(mutate(fragment.as_bytes())).unwrap(), fragment_of(&mutate(&json))] {
                match Link::from_fragment(&mutant) {
                    Ok(link) => assert_eq!(Link::from_fragment(&link.to_fragment().unwrap()), Ok(link)),
                    Err(_) => refused += 1,
                }
            }
        }
        assert!((100..1000).contains(&refused), "{refused}");
    }
}
