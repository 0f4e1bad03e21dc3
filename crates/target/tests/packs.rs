//! The committed packs, against facts from the architectures' manuals.

use lanescope_target::{LaneMask, Opcode, Pack, PackError, RegUnit, Target, TargetSpec, catalog};

fn target(triple: &str, features: &str) -> Target {
    let spec = TargetSpec { triple: triple.to_owned(), cpu: String::new(), features: features.to_owned() };
    Target::new(catalog::for_triple(triple).unwrap().load(), spec)
}

fn is_reserved(target: &Target, name: &str) -> bool {
    target.always_reserved().contains(target.register_names.find(name).unwrap().index())
}

#[test]
fn every_pack_is_found_by_its_triple_and_numbers_the_common_opcodes_alike() {
    for entry in catalog::ENTRIES {
        let pack = catalog::for_triple(entry.triple).unwrap().load();
        assert_eq!(pack.name, entry.name);
        assert!(pack.llvm_version.starts_with("22."));
        Opcode::COMMON.iter().for_each(|&(opcode, name)| assert_eq!(&pack.opcode_names[opcode], name));
    }
}

#[test]
fn sizes_follow_the_hardware_mode() {
    let bits = |target: Target, class| target.bits(target.class_names.find(class).unwrap());
    assert_eq!([bits(target("riscv32", ""), "gpr"), bits(target("riscv64", ""), "gpr")], [32, 64]);
    let hvx = |length| bits(target("hexagon", &format!("+hvxv66,+hvx-length{length}b")), "hvxvr");
    assert_eq!([hvx(64), hvx(128)], [512, 1024]);
}

#[test]
fn reserved_registers_follow_the_platform_and_the_features() {
    assert!(!is_reserved(&target("aarch64-linux-gnu", ""), "x18"));
    assert!(is_reserved(&target("arm64-apple-ios", ""), "x18"));
    assert!(is_reserved(&target("aarch64-linux-gnu", "+reserve-x18"), "w18"));
    assert!(is_reserved(&target("x86_64", "+avx2"), "xmm16"));
    assert!(!is_reserved(&target("x86_64", "+avx512f"), "xmm16"));
    assert!(is_reserved(&target("thumbv7-linux-gnueabihf", "-d32"), "d16"));
    assert!(is_reserved(&target("i686", ""), "r8d"));
}

#[test]
fn tuples_nest_and_have_names_for_their_lanes() {
    let target = target("aarch64", "");
    let (index, reg) =
        (|name| target.sub_reg_names.find(name).unwrap(), |name| target.register_names.find(name).unwrap());
    assert_eq!(target.sub_reg(reg("q31_q0_q1"), index("qsub1")), Some(reg("q0")));
    assert_eq!(target.compose(index("qsub1_qsub2"), index("qsub1")), index("qsub2"));
    assert_eq!(target.lanes_outward(index("qsub1_qsub2"), target.lanes(index("qsub0"))), target.lanes(index("qsub1")));
    let outer: LaneMask = ["qsub0", "qsub2"].map(|name| target.lanes(index(name))).into_iter().collect();
    assert_eq!(target.describe_lanes(target.class_names.find("qqq").unwrap(), outer), "qsub0+qsub2");
}

#[test]
fn a_pack_survives_recoding_and_a_damaged_one_is_refused() {
    let bytes = include_bytes!("../packs/hexagon.pack");
    assert_eq!(Pack::from_bytes(bytes).unwrap().into_bytes(), bytes);
    assert!(matches!(Pack::from_bytes(&bytes[..bytes.len() - 9]), Err(PackError::Damaged(_))));
    assert!(matches!(Pack::from_trusted_bytes(&bytes[..bytes.len() - 9]), Err(PackError::Damaged(_))));
    assert!(matches!(Pack::from_bytes(b"<!doctype html>"), Err(PackError::NotAPack)));
}

/// `UPDATE_EXPECT=1` rewrites the file.
#[test]
fn the_vocabulary_is_that_of_the_packs() {
    let lines: String = catalog::ENTRIES.iter().map(|entry| entry.load().vocabulary()).collect();
    expect_test::expect_file!["../packs/vocabulary.txt"].assert_eq(&lines);
}

/// The packs that ship are trusted when they are loaded, so here each is checked in full once.
#[test]
fn every_pack_is_sound_and_its_outlines_are_those_of_its_registers() {
    for entry in catalog::ENTRIES {
        let bytes = std::fs::read(format!("{}/packs/{}.pack", env!("CARGO_MANIFEST_DIR"), entry.name)).unwrap();
        let (checked, trusted) = (Pack::from_bytes(&bytes).unwrap(), Pack::from_trusted_bytes(&bytes).unwrap());
        let units: Vec<_> = (0..checked.unit_count()).step_by(37).map(RegUnit::from).collect();
        let holders =
            checked.all_registers().filter(|&reg| checked.units(reg).any(|unit| units.binary_search(&unit).is_ok()));
        assert!(trusted.holders(&units).eq(holders), "{}", entry.name);
    }
}
