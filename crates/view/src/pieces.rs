//! Finds the words that differ between two versions of an instruction.

use super::Piece;
use super::align::{Pairing, align};

/// Splits `line` into runs that `other` has too, and runs that it lacks.
pub fn changed_pieces(line: &str, other: &str) -> Vec<Piece> {
    let words = split_words(line);
    let mut pieces: Vec<Piece> = Vec::new();
    for pairing in align(split_words(other).iter(), words.iter()) {
        let (Pairing::Added(position) | Pairing::Kept(_, position)) = pairing else { continue };
        let (text, changed) = (words[position], matches!(pairing, Pairing::Added(_)));
        match pieces.last_mut() {
            Some(last) if last.changed == changed => last.text += text,
            _ => pieces.push(Piece { text: text.to_owned(), changed }),
        }
    }
    pieces
}

/// A register stays in one word with its subregister index and class, so that an operand changes as a whole.
fn split_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    for (offset, separator) in line.match_indices([' ', ',', '(', ')']) {
        words.extend([&line[start..offset], separator]);
        start = offset + separator.len();
    }
    words.push(&line[start..]);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(line: &str, other: &str, expected: &str) {
        let bracket = |piece: Piece| if piece.changed { format!("[{}]", piece.text) } else { piece.text };
        assert_eq!(changed_pieces(line, other).into_iter().map(bracket).collect::<String>(), expected);
    }

    #[test]
    fn an_operand_changes_as_a_whole() {
        check("%1:fpr128 = ORR %7.qsub1, %3", "%1:fpr128 = ORR %7.qsub0, %3", "%1:fpr128 = ORR [%7.qsub1], %3");
    }

    #[test]
    fn a_new_flag_shows_only_on_the_line_that_has_it() {
        check("ST killed %3, %4", "ST %3, %4", "ST [killed ]%3, %4");
        check("ST %3, %4", "ST killed %3, %4", "ST %3, %4");
    }
}
