//! Seeded damage to texts and packs, which must never cause a panic or a hang. `LANESCOPE_SEEDS=N` searches further.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use lanescope_driver::log::Reading;
use lanescope_driver::{Input, Options, Plan};
use lanescope_mir::{Diagnostic, Place, PrintOptions, print_file};
use lanescope_pass::Listen;
use lanescope_target::{Pack, PackError, catalog};

use crate::reading::{input, pack};
use crate::support::{for_each, lanescope};
use crate::{logs, pastes, releases};

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "%0", "%vreg9", "%bb.7", "bb.1:", "BB#2:", "$noreg", "%stack.5", "%const.1", "%jump-table.0", "4294967295", "-1",
    "0B\t", "99999999999999999999", "é", "\u{a0}", "\x1b[", "\n", "\n\n", "\r", "...", "---", "--- |", "```", "> ", "+",
    "-", "@@ -1 +1 @@\n", ",", " = ", " :: ", "(", ")", "<", ">", "[", "{", "}", "\"", "'", ";", "#", "@", ":",
    "undef ", "implicit-def ", "(tied-def 0)", "PHI ", "BUNDLE {", "INLINEASM &\"\", ", "mem:m, ", "body: |\n",
    "<regmask $x1 and 3 more...>", "name: g\n", "fi#-1: size=4, fixed\n", "cp#0: 1.0, align=4\n", "[0B,16d:7)",
    "L0000000000000001 ", "PseudoVFADD_VV_M1 ", "SUBREG_TO_REG ",
];

/// Runs `attempt` for each seed. Damage that was always refused, or never, would test little.
fn search(usual_seeds: u64, attempt: impl Fn(&mut Rng) -> bool + Sync) {
    let count = std::env::var("LANESCOPE_SEEDS").map_or(usual_seeds, |count| count.parse().unwrap());
    let accepted = AtomicU64::new(0);
    for_each(&Vec::from_iter(0..count), u64::to_string, |&seed| {
        accepted.fetch_add(attempt(&mut Rng::with_seed(seed)).into(), Ordering::Relaxed);
    });
    let share = accepted.into_inner() as f64 / count as f64;
    assert!((0.1..0.9).contains(&share), "{share} of the damaged inputs were accepted");
}

fn mutate(text: &mut String, other: &str, random: &mut Rng) {
    let mut place = |text: &str| text.floor_char_boundary(random.usize(..=text.len()));
    let (at, there) = (place(text), place(other));
    let end = text.floor_char_boundary(at + random.usize(..12));
    let line = text[..at].rfind('\n').map_or(0, |start| start + 1)
        ..text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
    match random.u8(..12) {
        0 => text.truncate(at),
        1 => drop(text.drain(..at)),
        2 | 3 => drop(text.drain(at..end)),
        4 => drop(text.drain(line)),
        5 => *text = [&text[..line.end], &text[line.start..]].concat(),
        6 => text.insert_str(line.start, other[there..].split_inclusive('\n').nth(1).unwrap_or_default()),
        7 => text.replace_range(at..end, random.choice(TOKENS).unwrap()),
        8 => {
            let digit = text[at..].find(|digit: char| digit.is_ascii_digit()).map(|offset| at + offset);
            digit.into_iter().for_each(|digit| text.replace_range(digit..=digit, &random.u8(..10).to_string()));
        }
        _ => text.insert_str(at, random.choice(TOKENS).unwrap()),
    }
}

/// Looks at all that a user would be shown. Slicing the text checks that each span lies within it.
fn look_at(text: &str, result: Result<Reading, Vec<Diagnostic>>) -> Option<Reading> {
    let reading = result.inspect_err(|errors| errors.iter().for_each(|error| _ = &text[error.span.clone()])).ok()?;
    let places =
        reading.function.all_insts().map(Place::Inst).chain(reading.violations.iter().map(|found| found.place));
    let spans =
        places.map(|place| reading.source_map.span(place)).chain(reading.notes.iter().map(|note| note.span.clone()));
    spans.for_each(|span| _ = &text[span]);
    print_file(None, [&reading.function], PrintOptions::default());
    Some(reading)
}

#[test]
fn damaged_pastes_and_logs_are_read_or_refused() {
    let samples = [
        pastes::FILE.to_owned(),
        pastes::DUMP.to_owned(),
        releases::DUMP_OF_2017.to_owned(),
        logs::interleaved(),
        // AMDGPU's tables are slow without optimization.
        logs::WITH_STATE
            .replace("vreg_64", "dpr")
            .replace("vgpr_32", "spr")
            .replace("$vgpr", "$s")
            .replace(".sub", ".ssub_")
            .replace("$exec", "$sp"),
        "%1:vr = PseudoVADD_VV_M1 %0, %0, 4, 5\nINLINEASM &\"\", attdialect, reguse:VR, %1\nBNE %3, $x10, %bb.2\n"
            .to_owned(),
    ];
    search(1500, |random| {
        let sample = random.choice(&samples).unwrap();
        let mut text = pastes::wrap(sample, random.usize(..) & random.usize(..) & random.usize(..));
        (0..random.u8(1..5)).for_each(|_| mutate(&mut text, random.choice(&samples).unwrap(), random));

        let input = input(&text);
        input.file.diagnostics.iter().for_each(|error| _ = &text[error.span.clone()]);
        let pack = pack(input.pack_needed().unwrap_or(catalog::for_triple("arm").unwrap()));
        for function in input.log.iter().flat_map(|log| &log.functions) {
            function
                .steps
                .iter()
                .for_each(|step| _ = look_at(&text, input.open_dump(step.dump, &pack, &input.options)));
        }
        input.file.functions.iter().filter_map(|function| look_at(&text, input.open(function, &pack))).count() > 0
    });
}

const MSP430: &[u8] = include_bytes!("../../../target/packs/msp430.pack");
const MAGIC: &[u8] = b"lanescope pack 2\n";
const CROWDED: &str = "name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $r12, $r13
    %0:gr16 = COPY $r12
    %1:gr16 = COPY $r13
    %2:gr16 = ADD16rr %0, %1, implicit-def $sr
    %3:gr16 = ADD16rr %2, %0, implicit-def $sr
    %4:gr8 = COPY %1.subreg_8bit
    $r12 = COPY %3
    $r13b = COPY %4
    RET implicit $r12, implicit $r13b, implicit $sp
";

/// A pack whose parts are changed before they are compressed, so that their checksums are right.
fn repacked(change: impl FnOnce(&mut [Vec<u8>])) -> Vec<u8> {
    let (mut rest, mut parts) = (&MSP430[MAGIC.len()..], Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (part, next) = after.split_at(u32::from_le_bytes(*length) as usize);
        parts.push(miniz_oxide::inflate::decompress_to_vec_zlib(part).unwrap());
        rest = next;
    }
    change(&mut parts);
    let compressed = parts.iter().map(|part| miniz_oxide::deflate::compress_to_vec_zlib(part, 1));
    let framed = compressed.flat_map(|part| [(part.len() as u32).to_le_bytes().to_vec(), part].concat());
    MAGIC.iter().copied().chain(framed).collect()
}

fn allocate(pack: &Arc<Pack>) {
    let input = Input::read(CROWDED, &Options::from_words(["-stress-regalloc=2"]).unwrap());
    let Some(reading) = look_at(CROWDED, input.open(&input.file.functions[0], pack)) else { return };
    let Ok(loaded) = reading.verified() else { return };
    let plan = Plan::new(loaded.function, &loaded.machine, &input.options.pipeline).unwrap();
    plan.steps.iter().try_fold(plan.start.clone(), |snapshot, step| {
        let outcome = step.run(snapshot, &loaded.machine, Listen::All);
        outcome.failure.is_none().then_some(outcome.snapshot)
    });
}

#[test]
fn damaged_packs_are_refused_or_harmless() {
    search(300, |random| {
        let bytes = repacked(|parts| {
            let tables = &mut parts[random.usize(..parts.len())];
            let at = random.usize(..tables.len());
            tables[at] = if random.bool() { random.u8(..) } else { tables[at] ^ 1 << random.u8(..3) };
        });
        Input::read_pack(&bytes).inspect(allocate).is_ok()
    });
}

#[test]
fn a_pack_is_loaded_from_a_file_unless_it_is_damaged() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let run = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        lanescope(&format!("-target-pack={} -stress-regalloc=2", file.path().display()), CROWDED)
    };
    // The tables start with the pack's name, after its length.
    let named = |name: &[u8; 6]| repacked(|parts| parts[0][1..7].copy_from_slice(name));
    assert!(run(&named(b"own_16")).success().stdout.contains("MOV16mr %stack.0"));
    assert!(matches!(Input::read_pack(&named(b"amdgpu")), Err(PackError::Damaged(_))));
    let cut = run(&MSP430[..2000]);
    assert!(cut.status == Some(2) && cut.stderr.contains("the target pack is damaged"), "{}", cut.stderr);
}

#[test]
fn a_pack_of_format_1_allocates_as_the_built_in_one_does() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command_line/packs/msp430-format-1.pack");
    assert!(std::fs::read(stored).unwrap().starts_with(b"lanescope pack 1\n"));
    let allocated = lanescope(&format!("-target-pack={stored} -stress-regalloc=2"), CROWDED).success().stdout;
    assert!(allocated.contains("MOV16mr %stack.0"), "{allocated}");
    // Spill code in that format has no kill flags.
    let built_in = lanescope("-mtriple=msp430 -stress-regalloc=2", CROWDED).success().stdout;
    assert_eq!(allocated.replace("killed ", ""), built_in.replace("killed ", ""));
}
