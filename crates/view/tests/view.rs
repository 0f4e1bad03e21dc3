//! The view models, from MIR to a drawing in text.

#[path = "view/inspect.rs"]
mod inspect;
#[path = "view/links.rs"]
mod links;
#[path = "view/schedule.rs"]
mod schedule;
#[path = "view/sources.rs"]
mod sources;

use lanescope_target::catalog;
use lanescope_view::{
    Change, CodeWindow, Document, Frame, Layout, Line, ListingKey, MarkKind, Overview, PackChoice, Pane, Request,
    Stripe,
};
use lanescope_view::{RunError, Session};

fn open(triple: &str, body: &str) -> (Overview, Option<Session>) {
    let lines: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let source = format!("name: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{lines}");
    let flags = vec![format!("-mtriple={triple}"), "-enable-subreg-liveness".to_owned()];
    Session::start(&source, &Request { flags, ..Request::default() }, &catalog::for_triple(triple).unwrap().load())
}

/// Runs up to `pass`, and returns the session with that step's number.
fn run(triple: &str, body: &str, pass: &str) -> (Session, usize) {
    let (overview, session) = open(triple, body);
    assert_eq!(overview.problems, []);
    let (mut session, steps) = (session.unwrap(), overview.plan.unwrap().steps);
    let step = steps.iter().position(|step| step.name == pass).unwrap();
    (0..=step).for_each(|_| assert_eq!(session.run_step().unwrap().failure, None));
    (session, step)
}

fn window(triple: &str, body: &str, pass: &str, layout: Layout) -> CodeWindow {
    let (mut session, step) = run(triple, body, pass);
    session.code(ListingKey { step, layout }, 0, 100).unwrap()
}

/// One character for each row: its last mark, or else whether the stripe is live there.
fn draw(stripe: &Stripe, rows: usize) -> String {
    let character = |row| {
        let segment = stripe.segments.iter().find(|segment| (segment.start.row..segment.end.row).contains(&row));
        match stripe.marks.iter().rfind(|mark| mark.row == row).map(|mark| mark.kind) {
            Some(MarkKind::Def) => 'D',
            Some(MarkKind::DeadDef) => 'd',
            Some(MarkKind::EarlyClobber) => 'E',
            Some(MarkKind::DeadEarlyClobber) => 'e',
            Some(MarkKind::Use) => 'U',
            Some(MarkKind::UndefinedUse) => 'x',
            Some(MarkKind::LeftUndefined) => 'o',
            Some(MarkKind::Clobbered) => '#',
            None => segment.map_or('.', |segment| if segment.undefined { '~' } else { '=' }),
        }
    };
    (0..rows).map(character).collect()
}

fn check_lanes(triple: &str, body: &str, expected: &[&str]) {
    let Pane { lines, ribbons, .. } = window(triple, body, "input", Layout::Result).after;
    let stripes = ribbons.iter().flat_map(|ribbon| ribbon.stripes.iter().map(move |stripe| (ribbon, stripe)));
    let drawn =
        stripes.map(|(ribbon, stripe)| format!("{} {} {}", draw(stripe, lines.len()), ribbon.register, stripe.name));
    assert_eq!(drawn.map(|line| line.trim().to_owned()).collect::<Vec<_>>(), expected);
}

fn texts(pane: &Pane) -> Vec<String> {
    let text = |line: &Line| {
        let sign = match line.change {
            Change::None => ' ',
            Change::Added => '+',
            Change::Removed => '-',
            Change::EditedFrom => '<',
            Change::EditedTo => '>',
            Change::MovedFrom => '.',
            Change::MovedUp => '^',
            Change::MovedDown => 'v',
        };
        let pieces = line
            .pieces
            .iter()
            .map(|piece| if piece.changed { format!("[{}]", piece.text) } else { piece.text.clone() });
        format!("{sign}{}", pieces.collect::<String>())
    };
    pane.lines.iter().map(|line| line.as_ref().map(text).unwrap_or_default()).collect()
}

#[test]
fn the_manual_has_a_section_for_every_pass() {
    for allocator in ["greedy", "basic", "fast"] {
        let source = "name: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    %0:gpr32 = MOVi32imm 1\n";
        let flags = vec!["-mtriple=aarch64".to_owned(), format!("-regalloc={allocator}")];
        let (overview, _) = Session::start(
            source,
            &Request { flags, ..Request::default() },
            &catalog::for_triple("aarch64").unwrap().load(),
        );
        for step in &overview.plan.unwrap().steps[1..] {
            assert!(!step.manual.is_empty(), "{}", step.name);
        }
    }
}

#[test]
fn fifteen_lanes_are_three_stripes() {
    check_lanes(
        "aarch64",
        "%0:qqq = LD3Threev16b $sp
         STRQui %0.qsub2, $sp, 0
         STRQui %0.qsub0, $sp, 1",
        &[".D=U %0 qsub0", ".d.. %0 qsub1", ".DU. %0 qsub2"],
    );
}

#[test]
fn an_operand_that_names_part_of_an_element_splits_its_stripe() {
    check_lanes(
        "aarch64",
        "%0:qq = LD2Twov16b $sp
         STRDui %0.dsub1, $sp, 0",
        &[".d. %0 qsub0", ".DU %0 dsub1", ".d. %0 qsub1_then_dsub_hi"],
    );
}

#[test]
fn stripes_run_from_low_to_high_even_where_llvm_knows_no_offsets() {
    let ribbons = window(
        "hexagon",
        "%0:hvxwr = IMPLICIT_DEF\n$v0 = COPY %0.vsub_hi\n$v1 = COPY %0.vsub_lo",
        "input",
        Layout::Result,
    )
    .after
    .ribbons;
    let names: Vec<_> = ribbons.last().unwrap().stripes.iter().map(|stripe| &stripe.name).collect();
    assert_eq!(names, ["vsub_lo", "vsub_hi", "vsub_fake"]);
}

#[test]
fn a_lane_that_is_never_written_is_read_undefined() {
    check_lanes(
        "amdgcn",
        "undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
         S_NOP 0, implicit-def early-clobber %1:vgpr_32, implicit %0
         S_NOP 0, implicit-def early-clobber %2:vgpr_32, implicit %1",
        &[".DU. %0 sub0", ".ox. %0 sub1", "..EU %1", "...e %2"],
    );
}

#[test]
fn in_ssa_form_undefined_lanes_are_followed_through_insertions() {
    check_lanes(
        "amdgcn",
        "%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
         %1:vreg_64 = INSERT_SUBREG undef %2:vreg_64, %0, %subreg.sub1
         S_NOP 0
         S_NOP 0, implicit %1",
        &[".DU.. %0", "..D~U %1 sub0", "..D=U %1 sub1", "..x.. %2 sub0", "..x.. %2 sub1"],
    );
}

#[test]
fn physical_tuples_are_their_elements_and_parts_are_stripes() {
    check_lanes(
        "aarch64",
        "$q0_q1 = LD2Twov16b $sp
         STRDui $d1, $sp, 0
         STRQui $q0, $sp, 1",
        &[".D=U $q0", ".DU. $q1 $d1", ".d.. $q1 $d1_hi"],
    );
}

const DISSOLVES: &str = "%0:gr32 = IMPLICIT_DEF
                         $eax = MOV32rr %0
                         RET 0, $eax";

#[test]
fn an_edited_instruction_is_paired_with_its_old_self() {
    let body =
        "%0:gr32 = MOV32ri 1\n%1:gr32 = IMPLICIT_DEF\nCMP32rr %0, %1, implicit-def $eflags\nRET 0, implicit $eflags";
    let unified = window("x86_64", body, "processimpdefs", Layout::Unified);
    assert_eq!(texts(&unified.after)[2], "-%1:gr32 = IMPLICIT_DEF");

    let CodeWindow { before, after, .. } = window("x86_64", body, "livevars", Layout::SideBySide);
    assert_eq!(texts(&before.unwrap())[2], "<CMP32rr %0, undef %1:gr32, implicit-def $eflags");
    assert_eq!(texts(&after)[2], ">CMP32rr [killed ]%0, undef %1:gr32, implicit-def $eflags");
}

#[test]
fn a_removed_instruction_is_found_only_where_it_is_shown() {
    let (mut session, step) = run("x86_64", DISSOLVES, "processimpdefs");
    let mut locate = |layout| session.locate(ListingKey { step, layout }, &[0, 2]).unwrap().map(|at| at.instruction);
    assert_eq!([Layout::Unified, Layout::SideBySide, Layout::Result].map(&mut locate), [Some(0), Some(0), Some(2)]);
}

#[test]
fn a_window_has_the_registers_that_pass_through_it_and_no_others() {
    let body = format!("%0:gr32 = MOV32ri 0\n%1:gr32 = MOV32ri 1\n{}$eax = COPY %0", "NOOP\n".repeat(50));
    let (mut session, step) = run("x86_64", &body, "input");
    let key = ListingKey { step, layout: Layout::Unified };
    let middle = session.code(key, 20, 10).unwrap();
    assert_eq!(middle.after.ribbons.iter().map(|ribbon| &ribbon.register).collect::<Vec<_>>(), ["%0"]);

    let past_the_end = session.code(key, usize::MAX, 10).unwrap();
    assert_eq!((past_the_end.first_row, past_the_end.total_rows, past_the_end.after.lines.len()), (44, 54, 10));
}

#[test]
fn between_allocator_and_rewriter_a_def_shows_its_assignment() {
    let body = "%0:gr32 = MOV32ri 1\nRET 0, implicit %0";
    let assignments = |pass| {
        let lines = window("x86_64", body, pass, Layout::Result).after.lines;
        lines.into_iter().flat_map(|line| line.unwrap().assignments).collect::<Vec<_>>()
    };
    assert_eq!(assignments("greedy"), ["%0 → $eax"]);
    assert!(assignments("register-coalescer").is_empty());
}

#[test]
fn a_step_cannot_be_shown_before_it_has_run() {
    let (mut session, step) = run("x86_64", DISSOLVES, "input");
    assert_eq!(session.interval(step + 1, "%0"), Err(RunError::NotRun(1)));
}

#[test]
fn a_text_without_a_target_or_a_function_says_which_it_lacks() {
    let complaint = |source: &str| {
        PackChoice::of(&Document::read(source.to_owned(), Request::default(), &mut |_| {})).problems[0].message.clone()
    };
    assert!(complaint("name: f\nbody: |\n  bb.0:\n").contains("names no target"));
    assert!(complaint("").contains("no machine function"));
}

#[test]
fn a_call_clobbers_the_registers_that_its_mask_does_not_preserve() {
    let body = "liveins: $x1, $x19
        STRXui $x1, $sp, 0
        BL &g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp
        STRXui $x19, $sp, 1
        RET_ReallyLR";
    let (mut session, step) = run("aarch64", body, "input");
    let frame = Frame { step, layout: Layout::Plain, reserved: true, ..Frame::default() };
    let Pane { ribbons, calls, lines } = session.code(frame, 0, 100).unwrap().after;
    let drawn = |name| draw(&ribbons.iter().find(|ribbon| ribbon.register == name).unwrap().stripes[0], lines.len());
    assert_eq!(["$x1", "$x19", "$sp"].map(drawn), ["==U#..", "====U.", "..UUU."]);
    assert_eq!(calls.iter().map(|call| call.row).collect::<Vec<_>>(), [3]);
    assert!(calls[0].description.contains("preserved ($x19 $x20"), "{}", calls[0].description);
}
