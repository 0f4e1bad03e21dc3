//! `peephole-opt` on a chain that is too long for a file test.

use crate::support::lanescope;

/// Each link replaces the low member of a pair, and copies the high member to an integer register. The only source in
/// that register file is `%0`, at the very top.
fn chain(links: usize) -> String {
    let link = |at: usize| {
        let (before, pair, high) = (2 * at + 2, 2 * at + 4, 2 * at + 5);
        format!("    %{pair}:dd = INSERT_SUBREG %{before}, %1, %subreg.dsub0\n    %{high}:gpr64 = COPY %{pair}.dsub1\n")
    };
    let start = "    %0:gpr64 = COPY $x0\n    %1:fpr64 = COPY %0\n    %2:dd = REG_SEQUENCE %1, %subreg.dsub0, %1, %subreg.dsub1\n";
    format!("---\nname: f\nbody: |\n  bb.0:\n{start}{}...\n", (0..links).map(link).collect::<String>())
}

#[test]
fn every_link_of_a_long_chain_is_followed_to_the_top() {
    let output = lanescope("-mtriple=aarch64 -run-pass=peephole-opt", &chain(10_000)).success().stdout;
    assert_eq!(output.matches(":gpr64 = COPY %0\n").count(), 10_000);
}
