//! The steps of a log, and what LLVM prints of its own state beside a dump.

use lanescope_driver::log::Reading;
use lanescope_driver::log::reported::Side;
use lanescope_driver::{Input, Options};
use lanescope_mir::Place;

use crate::reading::{assert_noted, input, open, pack, refusal};

fn dump(function: &str, value: u32) -> String {
    format!(
        "# Machine code for function {function}: NoPHIs, TracksLiveness\n\nbb.0:\n  $w0 = MOVi32imm {value}\n  \
         RET_ReallyLR implicit $w0\n\n# End machine code for function {function}.\n\n"
    )
}

/// Each function's passes, each with the value that its dump sets.
fn steps(text: &str) -> String {
    let input = input(text);
    let (log, pack) = (input.log.as_ref().unwrap(), pack(input.pack_needed().unwrap()));
    let mut words = Vec::new();
    for function in &log.functions {
        words.push(format!("{}:", function.name));
        for step in &function.steps {
            let function = input.open_dump(step.dump, &pack, &input.options).unwrap().verified().unwrap().function;
            let value = function[function.all_insts().next().unwrap()].imm_at(1).unwrap();
            words.push(format!("{}={value}", step.pass));
        }
    }
    words.join(" ")
}

fn log(entries: &[(&str, &str, u32)]) -> String {
    let entry = |&(banner, function, value): &(&str, &str, u32)| {
        format!("# *** IR Dump {banner} ***:\n{}", dump(function, value))
    };
    entries.iter().map(entry).collect()
}

pub fn interleaved() -> String {
    let ir = "*** IR Dump After Expand Atomic (atomic-expand) ***\ndefine i32 @f() {\n  ret i32 1\n}\n";
    let entries = [
        ("After Finalize ISel (finalize-isel)", "f", 1),
        ("After Finalize ISel (finalize-isel)", "g", 5),
        ("After Simple Register Coalescing (simple-register-coalescing)", "f", 2),
        ("After RegisterCoalescerPass on g", "g", 6),
        ("After Greedy Register Allocator", "f", 2),
    ];
    ir.to_owned() + &log(&entries)
}

#[test]
fn functions_are_sorted_out_and_passes_get_llvm_22s_names() {
    let text = interleaved();
    let expected = "f: finalize-isel=1 register-coalescer=2 greedy=2 g: finalize-isel=5 register-coalescer=6";
    assert_eq!(steps(&text), expected);
    let steps = &input(&text).log.unwrap().functions[0].steps;
    assert!(steps[0].dump != steps[1].dump && steps[1].dump == steps[2].dump);
}

#[test]
fn dumps_before_and_after_fold_into_one_list() {
    let before = [("Before A (a)", "f", 1), ("Before B (b)", "f", 2), ("Before C (c)", "f", 3)];
    assert_eq!(steps(&log(&before)), "f: input=1 a=2 b=3");
    let both = [("Before A (a)", "f", 1), ("After A (a)", "f", 2), ("Before B (b)", "f", 2), ("After B (b)", "f", 3)];
    assert_eq!(steps(&log(&both)), "f: input=1 a=2 b=3");
    let apart = [("After A (a)", "f", 1), ("Before C (c)", "f", 2), ("After C (c)", "f", 3)];
    assert_eq!(steps(&log(&apart)), "f: a=1 unlisted=2 c=3");
}

#[test]
fn changes_are_read_whole_or_as_diffs() {
    let banner = |pass: &str, end: &str| format!("*** IR Dump After Pass ({pass}) on f{end} ***\n");
    let start = [banner("a", ""), dump("f", 1), banner("b", " omitted because no change"), banner("c", "")].concat();
    let diff: String = dump("f", 2).lines().map(|line| format!(" {line}\n")).collect();
    let diff = diff.replace("   $w0 = MOVi32imm 2", "-  $w0 = MOVi32imm 1\n\x1b[32m+  $w0 = MOVi32imm 2\x1b[0m");
    let new_header = diff.replace(" # Machine", "-# Machine code for function f: IsSSA\n+# Machine");
    for last in [dump("f", 2), diff, new_header] {
        assert_eq!(steps(&(start.clone() + &last)), "f: a=1 b=1 c=2");
    }
}

#[test]
fn a_truncated_log_gives_the_dumps_that_are_whole() {
    let text = log(&[("After A (a)", "f", 1), ("After B (b)", "f", 2), ("After C (c)", "f", 3)]);
    let text = &text[text.find("RET").unwrap()..text.rfind("RET").unwrap()];
    assert_eq!(steps(text), "f: b=2");
    assert_noted(&open(text), "the log is truncated");

    let lone = dump("f", 1);
    assert_eq!(open(&lone[..lone.find("# End").unwrap()]).violations, []);
    assert!(refusal(&lone[..lone.find("RET").unwrap()]).0.contains("truncated"));
}

#[test]
fn indexing_a_long_log_reports_its_progress() {
    let text = log(&[("After A (a)", "f", 1), ("After B (b)", "f", 2)]).repeat(10_000);
    let mut done = Vec::new();
    let input = Input::read_with_progress(&text, &Options::default(), &mut |bytes| done.push(bytes >> 20));
    assert_eq!((input.log.unwrap().functions[0].steps.len(), done), (20_000, vec![1, 2, 3]));
}

#[test]
fn the_objects_that_come_with_allocation_are_spill_slots() {
    let with_objects = |count: usize| {
        let objects: String = (0..count).map(|id| format!("  fi#{id}: size=8, align=8, at location [SP]\n")).collect();
        dump("f", 1).replace("\n\nbb.0", &format!("\nFrame Objects:\n{objects}\nbb.0"))
    };
    let text = format!("{}# *** IR Dump After Greedy (greedy) ***:\n{}", with_objects(1), with_objects(2));
    let input = input(&text);
    let after = input.open_dump(1, &pack(input.pack_needed().unwrap()), &input.options).unwrap();
    assert_eq!(
        after.function.frame.iter().map(|(_, object)| object.is_spill_slot()).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn an_object_from_ssa_form_is_no_spill_slot_where_the_log_lacks_the_allocator() {
    let with_objects = |count: usize| {
        let objects: String = (0..count).map(|id| format!("  fi#{id}: size=4, align=4, at location [SP]\n")).collect();
        let stores: String =
            (0..count).map(|id| format!("  STRWui $wzr, %stack.{id}, 0 :: (store (s32) into %stack.{id})\n")).collect();
        dump("f", 1).replace("\n\nbb.0:\n", &format!("\nFrame Objects:\n{objects}\nbb.0:\n{stores}"))
    };
    let banner = "# *** IR Dump After Virtual Register Rewriter (virtregrewriter) ***:";
    let text = format!("{}{banner}\n{}", with_objects(1).replace("NoPHIs", "IsSSA"), with_objects(2));
    let input = input(&text);
    let after = input.open_dump(1, &pack(input.pack_needed().unwrap()), &input.options).unwrap();
    let are_slots: Vec<_> = after.function.frame.iter().map(|(_, object)| object.is_spill_slot()).collect();
    assert_eq!(are_slots, [false, true]);
}

pub const WITH_STATE: &str = "********** INTERVALS **********
VGPR0_LO16 [0B,16r:0) 0@0B-phi
%1 [16r,48r:0)[48r,96r:1) 0@16r 1@48r  L0000000000000003 [16r,64r:0) 0@16r  \
L000000000000000C [48r,96r:0) 0@48r  weight:0.000000e+00
%2 [64r,96r:0) 0@64r  weight:0.000000e+00
RegMasks:
********** MACHINEINSTRS **********
# Machine code for function f: NoPHIs, TracksLiveness

0B\tbb.0:
\t  liveins: $vgpr0
16B\t  undef %1.sub0:vreg_64 = COPY $vgpr0
48B\t  %1.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
64B\t  %2:vgpr_32 = V_NOT_B32_e32 %1.sub0:vreg_64, implicit $exec
96B\t  S_ENDPGM 0, implicit %1.sub1:vreg_64, implicit %2:vgpr_32

# End machine code for function f.

********** REGISTER MAP **********
[%1 -> $vgpr0_vgpr1] VReg_64
[%2 -> $vgpr0] VGPR_32
[%2 -> fi#0] VGPR_32

*** Bad machine code: No live segment at use ***
- function:    f
- basic block: %bb.0  (0x1234) [0B;112B)
- instruction: 64B\t%2:vgpr_32 = V_NOT_B32_e32 %1.sub0:vreg_64, implicit $exec
- operand 1:   %1.sub0:vreg_64
";

fn differences(text: &str) -> Vec<String> {
    let Reading { function, slots, reported, .. } = open(text);
    let slots = slots.unwrap();
    let all =
        reported.intervals.iter().flat_map(|found| found.differences.iter().map(|difference| (found.vreg, difference)));
    let describe = |(vreg, found): (_, &lanescope_driver::log::reported::Difference)| {
        let lanes = function.target.describe_lanes(function.class(vreg), found.lanes);
        let side = if found.only_in == Side::Llvm { "LLVM's" } else { "ours" };
        format!("{} {lanes} [{},{}) {side}", function.reg_text(vreg), slots.text(found.start), slots.text(found.end))
    };
    all.map(describe).collect()
}

#[test]
fn stale_intervals_are_marked_where_they_differ() {
    assert_eq!(differences(WITH_STATE), [""; 0]);
    // The last reader of sub0 was erased, and its slot left empty.
    assert_eq!(differences(&WITH_STATE.replace("[16r,64r:0)", "[16r,80r:0)")), ["%1 sub0 [64r,80r) LLVM's"]);
    assert_eq!(differences(&WITH_STATE.replace("[64r,96r:0)", "[64r,64d:0)")), ["%2 all lanes [64d,96r) ours"]);
}

#[test]
fn lane_masks_of_another_release_are_named_by_their_defs_or_not_at_all() {
    let older = WITH_STATE.replace("L0000000000000003", "L00000001").replace("L000000000000000C", "L00000002");
    let Reading { reported, .. } = open(&older);
    assert_eq!(reported.intervals[0].interval, open(WITH_STATE).reported.intervals[0].interval);
    assert_noted(&open(&older), "another release's");

    let written_together = older.replace("undef %1.sub0:vreg_64 = COPY $vgpr0", "%1:vreg_64 = IMPLICIT_DEF");
    let text = written_together
        .replace("[48r,96r:0) 0@48r", "[16r,96r:0) 0@16r")
        .replace("%1.sub1:vreg_64 = V_MOV_B32_e32 1", "S_NOP 0");
    let found = &open(&text).reported.intervals[0];
    assert_eq!((found.interval.subranges.len(), found.unnamed_lanes.len()), (0, 2));
}

#[test]
fn assignments_clash_only_where_their_lanes_are_live_together() {
    let clashes =
        |text: &str| open(text).reported.assignments.iter().map(|found| found.clashes_with.len()).collect::<Vec<_>>();
    assert_eq!(clashes(WITH_STATE), [0, 0]);
    assert_eq!(clashes(&WITH_STATE.replace("-> $vgpr0]", "-> $vgpr1]")), [1, 1]);
    assert_eq!(open(WITH_STATE).reported.assignments[1].slot.unwrap().id, 0);
}

#[test]
fn the_verifiers_complaints_are_put_on_their_instructions() {
    let without_margin = WITH_STATE.replace("64B\t", "");
    for text in [WITH_STATE, &without_margin] {
        let Reading { function, reported, .. } = open(text);
        let [complaint] = &*reported.complaints else { panic!("{:?}", reported.complaints) };
        assert_eq!(complaint.place, Place::Inst(function.all_insts().nth(2).unwrap()));
        assert_eq!(complaint.message, "No live segment at use (operand 1: %1.sub0:vreg_64)");
    }
}
