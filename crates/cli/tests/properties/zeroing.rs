//! A coalesced `SUBREG_TO_REG` leaves its zeroes in lanes that are not live. They must survive every allocator.

use lanescope_driver::verdicts::Verdict;

use crate::{generate, run, seeds};

/// Wide instructions of the generated functions, each with the narrow one that is to stand in for it.
const NARROWINGS: [(&str, &str); 5] = [
    ("gpr64common = LDRXui", "gpr32 = LDRWui"),
    ("gpr64common = MOVi64imm", "gpr32 = MOVi32imm"),
    ("gpr64common = ADDXrr", "gpr32 = ORRWrs $wzr,"),
    ("fpr128 = LD1Onev4s", "fpr64 = LD1Onev2s"),
    ("fpr128 = MOVIv2d_ns", "fpr64 = MOVID"),
];

fn narrowed(line: &str) -> Option<String> {
    let (result, rest) = line.split_once(':')?;
    let (wide, narrow) = NARROWINGS.into_iter().find(|(wide, _)| rest.starts_with(wide))?;
    let (class, sources) = (wide.split(' ').next()?, &rest[wide.len()..]);
    let sources =
        if narrow.contains("ORR") { format!("{}.sub_32, 0", sources.split(',').next()?) } else { sources.to_owned() };
    let (low, part) =
        (format!("%low{}", result.trim().strip_prefix('%')?), if class == "fpr128" { "dsub" } else { "sub_32" });
    Some(format!("    {low}:{narrow}{sources}\n{result}:{class} = SUBREG_TO_REG 0, {low}, %subreg.{part}"))
}

#[test]
fn the_zeroes_survive_spills_splits_and_recomputation() {
    for seed in 0..seeds().end / 4 {
        let lines = generate::function(seed)
            .lines()
            .map(|line| narrowed(line).unwrap_or(line.to_owned()) + "\n")
            .collect::<String>();
        assert!(lines.contains("SUBREG_TO_REG"), "seed {seed}");
        let (allocator, registers) = (if seed % 4 == 0 { "basic" } else { "greedy" }, [8, 10, 32][(seed % 3) as usize]);
        let flags = format!(
            "-enable-subreg-liveness -coalesce-subreg-to-reg -mcp-use-is-copy-instr -stop-after=machine-cp \
             -regalloc={allocator} -stress-regalloc={registers}"
        );
        let mut run = run(&lines, &flags);
        while let Ok(step) = run.advance() {
            let Some(checked) = run.check(step).unwrap() else { continue };
            let (verdict, step) = (checked.judgement.verdict, &run.stages[step].name);
            assert!(matches!(verdict, Verdict::Proved), "seed {seed} with {flags}, in {step}: {verdict:?}\n{lines}");
        }
    }
}
