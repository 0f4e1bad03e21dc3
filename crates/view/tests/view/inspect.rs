//! The answers about one register, one instruction or one moment inside a pass.

use lanescope_view::{Frame, Layout, Moment, OverlayKind};

use crate::sources::{example, finished};
use crate::{draw, run, texts};

/// Each lane's name, state, sentence and path, just after the instruction with this id.
fn stories(triple: &str, body: &str, register: &str, after: u32) -> Vec<String> {
    let (mut session, step) = run(triple, body, "input");
    let lanes = session.explain(step.into(), register, Some(after)).unwrap().unwrap().lanes;
    lanes.iter().map(|lane| format!("{} {:?}: {} [{}]", lane.name, lane.state, lane.why, lane.path.join(" "))).collect()
}

const PAIR: &str = "undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
                    S_NOP 0, implicit %0.sub0
                    %0.sub1 = V_MOV_B32_e32 2, implicit $exec
                    bb.1:
                    S_NOP 0, implicit %0.sub1
                    S_CBRANCH_EXECZ %bb.1, implicit $exec
                    bb.2:
                    S_ENDPGM 0";

#[test]
fn a_lane_is_live_for_its_reader_and_undefined_by_an_undef_def() {
    assert_eq!(
        stories("amdgcn", PAIR, "%0", 0),
        [
            "sub0 Live: V_MOV_B32_e32 at 16B wrote it, and S_NOP at 32B will read it. [bb.0]",
            "sub1 Undefined: V_MOV_B32_e32 at 16B writes another lane with `undef`, which leaves it without a value. [bb.0]",
        ]
    );
}

#[test]
fn the_path_to_a_reader_may_go_round_a_loop() {
    assert_eq!(
        stories("amdgcn", PAIR, "%0", 3),
        [
            "sub0 Dead: S_NOP at 32B was the last to read it: no path from here reads that value again. [bb.0 bb.1]",
            "sub1 Live: V_MOV_B32_e32 at 48B wrote it, and S_NOP at 80B will read it. [bb.1 bb.1]",
        ]
    );
}

#[test]
fn an_instruction_opens_into_its_slots() {
    let body = "%0:gr32 = MOV32ri 1\nNOOP implicit-def early-clobber %1:gr32, implicit %0";
    let (mut session, step) = run("x86_64", body, "input");
    let instants = session.instants(step.into(), 1).unwrap();
    let events = instants.iter().map(|at| format!("{} {:?} {:?} {:?}", at.slot, at.arriving, at.ending, at.starting));
    assert_eq!(
        events.collect::<Vec<_>>(),
        [r#"32B ["%0"] [] []"#, r#"32e [] [] ["%1"]"#, r#"32r [] ["%0"] []"#, r#"32d [] ["%1"] []"#]
    );
}

#[test]
fn a_block_lists_only_the_lanes_that_are_live_into_it() {
    let (mut session, step) = run("amdgcn", PAIR, "input");
    let blocks = session.blocks(step.into(), None).unwrap();
    let live_in = |block: usize| blocks[block].live_in.iter().map(|each| format!("{} {:?}", each.register, each.lanes));
    assert_eq!(live_in(1).collect::<Vec<_>>(), [r#"%0 ["sub1"]"#]);
    assert_eq!((live_in(2).count(), &*blocks[1].successors), (0, &[1, 2][..]));
}

#[test]
fn a_search_tells_registers_slots_and_text_apart() {
    let body = "%2:gr32 = MOV32ri 1\n%26:gr32 = MOV32ri 2\n$eax = COPY %2\nRET 0, $eax, implicit %26";
    let (mut session, step) = run("x86_64", body, "input");
    let found =
        ["%2", "$al", "32r", "MOV32", "%9"].map(|query| session.search(step.into(), query).unwrap().instructions);
    assert_eq!(found, [vec![0, 2], vec![2, 3], vec![1], vec![0, 1], vec![]]);
}

#[test]
fn folding_leaves_one_register_s_instructions_and_its_ribbon() {
    let (mut session, step) = run("x86_64", "%0:gr32 = MOV32ri 1\n%1:gr32 = MOV32ri 2\nRET 0, implicit %0", "input");
    let frame = Frame { step, focus: Some("%0".to_owned()), ..Frame::default() };
    let pane = session.code(frame, 0, 10).unwrap().after;
    assert_eq!(texts(&pane), [" bb.0:", " %0:gr32 = MOV32ri 1", " RET 0, implicit %0"]);
    assert_eq!(pane.ribbons.iter().map(|ribbon| draw(&ribbon.stripes[0], 3)).collect::<Vec<_>>(), [".DU"]);
}

#[test]
fn folding_leaves_out_the_blocks_that_a_register_only_passes() {
    let body = "%0:gr32 = MOV32ri 1\nbb.1:\n%1:gr32 = MOV32ri 2\nbb.2:\nNOOP implicit %0\nbb.3:\nRET 0";
    let (mut session, step) = run("x86_64", body, "input");
    let frame = Frame { step, focus: Some("%0".to_owned()), ..Frame::default() };
    let pane = session.code(frame, 0, 10).unwrap().after;
    assert_eq!(texts(&pane), [" bb.0:", " %0:gr32 = MOV32ri 1", " bb.2:", " NOOP implicit %0"]);
    assert_eq!(draw(&pane.ribbons[0].stripes[0], 4), ".D=U");
}

#[test]
fn an_instruction_s_block_is_found_by_position() {
    let (mut session, step) = run("x86_64", "NOOP\nbb.7:\nNOOP\nRET 0", "input");
    let found = [0, 2, 9].map(|instruction| session.block_of(step.into(), instruction).unwrap());
    assert_eq!(found, [Some(0), Some(1), None]);
}

#[test]
fn pressure_counts_a_tuple_s_live_elements() {
    let body = "%0:qqq = LD3Threev16b $sp\nSTRQui %0.qsub2, $sp, 0\nSTRQui %0.qsub0, $sp, 1\nRET_ReallyLR";
    let (mut session, step) = run("aarch64", body, "input");
    let banks = session.pressure(Frame { step, ..Frame::default() }).unwrap();
    assert_eq!((&*banks[0].class, banks[0].available, &*banks[0].samples), ("fpr128", 32, &[0, 3, 2, 1, 0][..]));
}

#[test]
fn a_spill_slot_is_live_only_in_the_elements_that_are_read_back() {
    let body = "%0:qq = LD2Twov16b $sp
                BL &f, csr_aarch64_noregs, implicit-def dead $lr, implicit $sp
                STRQui %0.qsub1, $sp, 0
                RET_ReallyLR";
    for pass in ["greedy", "virtregrewriter"] {
        let pane = crate::window("aarch64", body, pass, Layout::Result).after;
        let slot = pane.ribbons.iter().find(|ribbon| ribbon.register == "%stack.0").unwrap();
        let drawn = slot.stripes.iter().map(|stripe| format!("{} {}", draw(stripe, pane.lines.len()), stripe.name));
        assert_eq!(drawn.collect::<Vec<_>>(), ["..d.... qsub0", "..D=U.. qsub1"], "{pass}");
    }
}

#[test]
fn a_history_runs_from_the_joins_to_the_rewriter() {
    let (_, session, _) = finished(&example("neon"), &[]);
    let kinds: Vec<_> = session.history("%9").into_iter().map(|episode| episode.decision.kind).collect();
    let position = |kind: &str| kinds.iter().position(|other| other == kind).unwrap();
    assert!(position("join") < position("assign") && position("assign") < position("rewrite"), "{kinds:?}");
    assert!(session.history("%9").iter().all(|episode| episode.decision.registers != ["%3", "$x8"]));
}

#[test]
fn the_queue_empties_as_the_chart_fills() {
    let (names, mut session, _) = finished(&example("neon"), &[]);
    let step = names.iter().position(|name| name == "greedy").unwrap();
    let mut after = |decisions| {
        let chart = session.occupancy(Moment { step, decisions: Some(decisions) }, None).unwrap();
        let stays = chart.banks.iter().flat_map(|bank| &bank.tracks).flat_map(|track| &track.stays);
        (chart.queue, stays.map(|stay| stay.holder.clone()).collect::<Vec<_>>())
    };
    let ((queue, holders), (later_queue, later_holders)) = (after(1), after(2));
    assert_eq!(later_queue, queue[1..]);
    assert!(!holders.contains(&queue[0]) && later_holders.contains(&queue[0]));
}

#[test]
fn a_diff_from_an_earlier_step_marks_the_lanes_that_became_live() {
    let (names, mut session, _) = finished(&example("neon"), &[]);
    let step = names.iter().position(|name| name == "register-coalescer").unwrap();
    let mut gained = |base| {
        let ribbons = session.code(Frame { step, base, ..Frame::default() }, 0, 100).unwrap().after.ribbons;
        let stripes = ribbons.into_iter().filter(|ribbon| ribbon.register == "%5").flat_map(|ribbon| ribbon.stripes);
        stripes.filter(|stripe| stripe.overlays.iter().any(|overlay| overlay.kind == OverlayKind::Gained)).count()
    };
    assert_eq!((gained(None), gained(Some(0)) > 0), (0, true));
}

#[test]
fn every_moment_inside_every_pass_can_be_drawn_and_explained() {
    for (name, flags) in [
        ("neon", "-stress-regalloc=5"),
        ("x86", "-regalloc=fast"),
        ("rvv", "-regalloc=basic"),
        ("tail-merge", "-verify-lanes"),
    ] {
        let (names, mut session, _) = finished(&example(name), &[flags]);
        for step in 0..names.len() {
            for (index, decision) in session.decisions(step).unwrap().iter().enumerate() {
                let frame = Frame { step, decisions: Some(index + 1), ..Frame::default() };
                let ribbons = session.code(frame.clone(), 0, 200).unwrap().after.ribbons;
                let cursor = decision.instructions.first().copied();
                let lanes = session.explain(frame.moment(), &ribbons[0].register, cursor).unwrap().unwrap().lanes;
                assert_eq!(lanes.len(), ribbons[0].stripes.len(), "{name} {step}");
                assert!(!session.occupancy(frame.moment(), cursor).unwrap().banks.is_empty(), "{name} {step}");
                assert_eq!(session.pressure(frame).unwrap()[0].samples.is_empty(), ribbons.is_empty());
            }
        }
    }
}
