//! The generator's AArch64 functions, which the interpreter can run, whole and damaged.

use fastrand::Rng;
use lanescope_generate::{AARCH64, Form, Recipe};

pub fn function(seed: u64) -> String {
    sized(seed, 40)
}

pub fn sized(seed: u64, most_statements: usize) -> String {
    Recipe { dialect: &AARCH64, form: Form::Ssa, most_statements, most_registers: usize::MAX, is_plain: true }
        .function(seed)
}

/// A small function with a slip or two: a word or a line dropped, doubled, or put in the place of another.
pub fn damaged(seed: u64) -> String {
    let (text, mut rng) = (sized(seed, 8), Rng::with_seed(!seed));
    let mut pieces: Vec<_> = if rng.bool() {
        text.split_inclusive('\n').collect()
    } else {
        text.split_inclusive([' ', '\n', ',', ':', '.']).collect()
    };
    let strays = [
        "undef ",
        "killed ",
        "dead ",
        "implicit ",
        "implicit-def ",
        "$noreg,",
        "$x0 ",
        "(",
        "{",
        "}\n",
        "é",
        "\"",
        "99999999999 ",
        "-1,",
    ];
    for _ in 0..rng.usize(1..3) {
        let (at, other) = (rng.usize(..pieces.len()), pieces[rng.usize(..pieces.len())]);
        match rng.usize(..4) {
            0 => _ = pieces.remove(at),
            1 => pieces[at] = other,
            2 => pieces.insert(at, other),
            _ => pieces.insert(at, strays[rng.usize(..strays.len())]),
        }
    }
    pieces.concat()
}
