//! How many instructions a 64-bit constant takes.

fn halfwords(value: u64) -> [u64; 4] {
    [0, 16, 32, 48].map(|shift| (value >> shift) & 0xffff)
}

/// Whether one `ORR` can make `value`: a rotated run of ones, repeated every 2, 4, … or 64 bits.
fn is_bitmask(value: u64) -> bool {
    let period = [2, 4, 8, 16, 32].into_iter().find(|&bits| value.rotate_left(bits) == value).unwrap_or(64);
    let edges = (value ^ value.rotate_left(1)).count_ones();
    edges == 2 * (64 / period)
}

/// Knows `MOVZ`, `MOVN` and `ORR`, each followed by a `MOVK`. LLVM also finds some pairs of logical instructions.
pub fn takes_two_instructions_at_most(value: u64) -> bool {
    let count = |filler: u64| halfwords(value).into_iter().filter(|&halfword| halfword == filler).count();
    let patched_bitmask = |shift: u32| {
        let hole = 0xffff << shift;
        [0, hole, value.rotate_left(32) & hole].into_iter().any(|filler| is_bitmask((value & !hole) | filler))
    };
    count(0) >= 2 || count(0xffff) >= 2 || is_bitmask(value) || [0, 16, 32, 48].into_iter().any(patched_bitmask)
}

#[cfg(test)]
mod tests {
    use super::takes_two_instructions_at_most;

    #[test]
    fn short_and_long_constants_are_told_apart() {
        for short in [0, 0x1234_0000_5678, !0x1234_5678, 0x5555_5555_5555_5555, 0x00ff_1234_00ff_00ff] {
            assert!(takes_two_instructions_at_most(short), "{short:#x}");
        }
        for long in [0x1234_5678_9abc, 0x9e37_79b1_85eb_ca87] {
            assert!(!takes_two_instructions_at_most(long), "{long:#x}");
        }
    }
}
