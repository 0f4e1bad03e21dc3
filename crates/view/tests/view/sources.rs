//! Steps that are not our passes' (pairs and logs), verdicts, second runs and input that fails verification.

use std::sync::Arc;

use lanescope_reports::export;
use lanescope_target::{Pack, catalog};
use lanescope_view::{Changes, Frame, Origin, OverlayKind, Overview, Request, StepOutcome};
use lanescope_view::{Document, PackChoice, Session, VerdictKind};

use crate::texts;

pub fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../web/examples/{name}.mir", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn start(source: &str, request: Request) -> (Overview, Option<Session>) {
    let document = Document::read(source.to_owned(), request, &mut |_| {});
    let pack = pack_for(&document);
    Session::open(document, &pack)
}

fn pack_for(document: &Document) -> Arc<Pack> {
    catalog::ENTRIES.iter().find(|entry| Some(entry.name) == PackChoice::of(document).pack.as_deref()).unwrap().load()
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// The steps' names, the session once they have run, and their outcomes.
pub fn finished(source: &str, flags: &[&str]) -> (Vec<String>, Session, Vec<StepOutcome>) {
    finished_with(source, Request { flags: words(flags), ..Request::default() })
}

fn finished_with(source: &str, request: Request) -> (Vec<String>, Session, Vec<StepOutcome>) {
    let (overview, session) = start(source, request);
    let mut session = session.unwrap_or_else(|| panic!("{:?}", overview.problems));
    let outcomes = std::iter::from_fn(|| session.run_step().ok()).collect();
    (overview.plan.unwrap().steps.into_iter().map(|step| step.name).collect(), session, outcomes)
}

fn file(body: &str) -> String {
    let lines: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("# RUN: llc -mtriple=x86_64\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{lines}")
}

const SUBTRACT: &str = "%0:gr32 = MOV32ri 1
                        %1:gr32 = MOV32ri 2
                        %2:gr32 = SUB32rr %0, %1, implicit-def $eflags
                        $eax = COPY %2
                        RET 0, $eax";

fn pair(after: &str) -> (Session, StepOutcome) {
    let (_, session, mut outcomes) =
        finished_with(&file(SUBTRACT), Request { after: Some(file(after)), ..Request::default() });
    (session, outcomes.remove(1))
}

#[test]
fn renumbering_is_no_change() {
    let (mut session, outcome) = pair(&SUBTRACT.replace("%0", "%7").replace("%1", "%0"));
    assert_eq!(outcome.changes, Changes::default());
    assert_eq!(session.check(1).unwrap().unwrap().kind, VerdictKind::Proved);
}

#[test]
fn a_wrong_value_is_drawn_from_its_def_to_its_reader() {
    let (mut session, outcome) = pair(&SUBTRACT.replace("$eax = COPY %2", "$eax = COPY %1"));
    assert_eq!(outcome.changes.edited, 1);
    assert_eq!(session.check(1).unwrap().unwrap().findings[0].register.as_deref(), Some("$eax"));

    let pane = session.code(Frame { step: 1, finding: Some(0), ..Frame::default() }, 0, 10).unwrap().after;
    let broken = pane.ribbons.iter().flat_map(|ribbon| {
        let overlays = ribbon.stripes.iter().flat_map(|stripe| &stripe.overlays);
        overlays
            .filter(|overlay| overlay.kind == OverlayKind::Broken)
            .map(|overlay| (&*ribbon.register, overlay.start.row, overlay.end.row))
    });
    assert_eq!(broken.collect::<Vec<_>>(), [("$eax", 5, 6), ("%1", 2, 5)]);
}

#[test]
fn an_error_in_the_second_text_is_placed_there() {
    let after = Some(file(&SUBTRACT.replace("%1:gr32", "%1:gr33")));
    let (overview, session) = start(&file(SUBTRACT), Request { after, ..Request::default() });
    assert!(overview.problems[0].place.as_ref().is_some_and(|place| place.is_in_after && place.line == 7));
    assert!(session.is_some());
}

/// One dump for each pass, as `-print-after-all` prints it.
fn log(dumps: &[(&str, &str)]) -> String {
    let dump = |&(pass, body): &(&str, &str)| {
        let lines: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
        let head = "# Machine code for function f: IsSSA, TracksLiveness";
        format!(
            "# *** IR Dump After A Pass ({pass}) ***:\n{head}\n\nbb.0:\n{lines}\n# End machine code for function f.\n\n"
        )
    };
    dumps.iter().map(dump).collect()
}

fn three_dumps(middle: &str) -> String {
    let padded = format!("%9:gr32 = MOV32ri 9\n{SUBTRACT}");
    log(&[("finalize-isel", &padded), ("machine-cse", middle), ("detect-dead-lanes", SUBTRACT)])
}

#[test]
fn a_dump_is_shown_without_those_before_it() {
    let (overview, session) = start(&three_dumps(SUBTRACT), Request::default());
    assert!(overview.plan.unwrap().steps.iter().all(|step| step.origin == Origin::Llc));
    let pane = session.unwrap().code(Frame { step: 1, ..Frame::default() }, 0, 10).unwrap().after;
    assert_eq!(texts(&pane)[1..3], ["-%9:gr32 = MOV32ri 9", " %0:gr32 = MOV32ri 1"]);
}

#[test]
fn a_selection_follows_its_instruction_from_dump_to_dump() {
    let (_, mut session, _) = finished(&three_dumps(&SUBTRACT.replace("%2", "%5")), &[]);
    let subtraction = session.search(0.into(), "SUB32rr").unwrap().instructions;
    assert_eq!(session.locate(Frame { step: 2, ..Frame::default() }, &subtraction).unwrap().unwrap().row, 3);
}

#[test]
fn a_log_goes_on_after_a_dump_that_cannot_be_read() {
    let (_, mut session, outcomes) = finished(&three_dumps(&SUBTRACT.replace("%1:gr32", "%1:gr33")), &[]);
    assert_eq!(outcomes.iter().map(|outcome| outcome.failure.is_some()).collect::<Vec<_>>(), [false, true, false]);
    assert_eq!(session.check(2).unwrap().unwrap().kind, VerdictKind::Undecided);
}

#[test]
fn our_passes_go_on_from_the_pass_after_a_dump() {
    let request = Request { resume: Some("detect-dead-lanes".to_owned()), ..Request::default() };
    let (names, session, _) = finished_with(&three_dumps(SUBTRACT), request);
    assert_eq!(names[2..4], ["detect-dead-lanes", "init-undef"]);
    assert!(export::mir(&session.run, names.len() - 1).unwrap().contains("$eax = SUB32rr"));
}

#[test]
fn a_pass_that_is_off_changes_nothing() {
    let request = Request { skip: words(&["register-coalescer"]), ..Request::default() };
    let (names, mut session, outcomes) = finished_with(&example("neon"), request);
    let step = names.iter().position(|name| name == "register-coalescer").unwrap();
    assert_eq!(
        (&outcomes[step], session.check(step), outcomes.len()),
        (&StepOutcome::default(), Ok(None), names.len())
    );
}

#[test]
fn two_allocators_are_lined_up_from_where_they_differ() {
    let compare = Some(words(&["-regalloc=fast"]));
    let (names, mut session, _) = finished_with(&example("neon"), Request { compare, ..Request::default() });
    let comparison = session.compare();
    let counterpart = |name: &str| &*comparison.steps[names.iter().position(|other| other == name).unwrap()].name;
    assert_eq!(
        ["greedy", "virtregrewriter", "machine-cp"].map(counterpart),
        ["regallocfast", "virtregrewriter", "machine-cp"]
    );
    assert_eq!(names[comparison.first_difference.unwrap()], "greedy");
    let last = comparison.steps.last().unwrap();
    assert!(last.ours.spills == 0 && last.theirs.spills > 0);
    let registers = |name| comparison.steps[names.iter().position(|other| other == name).unwrap()].ours.registers;
    assert!(registers("register-coalescer") < registers("greedy"));
    assert!(registers("greedy") >= registers("virtregrewriter"));
}

#[test]
fn whatever_parses_can_be_drawn_with_its_errors_on_its_lines() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut drawn_with_errors = 0;
    for original in ["neon", "x86", "select-freeze"].map(example) {
        let pack = pack_for(&Document::read(original.clone(), Request::default(), &mut |_| {}));
        let body = original.find("bb.0").unwrap();
        let pieces: Vec<_> = original[body..].split_inclusive([',', '\n', '=']).collect();
        for _ in 0..100 {
            let mut mutant = pieces.clone();
            mutant[random.usize(1..pieces.len())] =
                if random.bool() { "" } else { pieces[random.usize(1..pieces.len())] };
            let (overview, session) =
                Session::start(&(original[..body].to_owned() + &mutant.concat()), &Request::default(), &pack);
            let Some(mut session) = session else { continue };
            session.run_step().unwrap();
            let pane = session.code(Frame::default(), 0, 100).unwrap().after;
            for ribbon in &pane.ribbons {
                session.explain(0.into(), &ribbon.register, None).unwrap();
            }
            assert_eq!(session.blocks(0.into(), None).unwrap()[0].name, "bb.0");
            session.pressure(Frame::default()).unwrap();
            session.data_flow(0.into(), None).unwrap();
            for problem in overview.problems.iter().filter(|problem| problem.instruction.is_some()) {
                let line = pane.lines.iter().flatten().find(|line| line.instruction == problem.instruction).unwrap();
                assert!(line.remarks.iter().any(|remark| remark.text == problem.message));
                drawn_with_errors += 1;
            }
        }
    }
    assert!(drawn_with_errors > 20, "{drawn_with_errors}");
}

#[test]
fn a_finding_reddens_only_its_own_element_of_a_spill_slot() {
    for (tuple, elements) in [("%0:qq", ["%1.qsub1", "%1.qsub0"]), ("$q0_q1", ["$q3", "$q2"])] {
        let reloaded = if tuple == "$q0_q1" { "$q2_q3" } else { "%1:qq" };
        let [before, after] = elements.map(|read| {
            let body = format!(
                "{tuple} = LD2Twov16b $sp
                 ST1Twov2d {tuple}, %stack.0 :: (store (s256) into %stack.0)
                 {reloaded} = LD1Twov2d %stack.0 :: (load (s256) from %stack.0)
                 STRQui {read}, $sp, 0
                 RET_ReallyLR"
            );
            let stack = "stack:\n  - { id: 0, type: spill-slot, size: 32, alignment: 16 }\nbody:";
            file(&body).replace("x86_64", "aarch64 -enable-subreg-liveness").replace("body:", stack)
        });
        let (_, mut session, _) = finished_with(&before, Request { after: Some(after), ..Request::default() });
        assert_eq!(session.check(1).unwrap().unwrap().kind, VerdictKind::Findings);
        let pane = session.code(Frame { step: 1, finding: Some(0), ..Frame::default() }, 0, 10).unwrap().after;
        let slot = pane.ribbons.iter().find(|ribbon| ribbon.register == "%stack.0").unwrap();
        assert_eq!(slot.stripes.iter().map(|stripe| stripe.overlays.len()).collect::<Vec<_>>(), [1, 0], "{tuple}");
    }
}

#[test]
fn a_selection_is_followed_through_dumps_that_another_session_paired() {
    let log = three_dumps(SUBTRACT);
    let (_, judge, _) = finished(&log, &[]);
    let mut viewer = start(&log, Request::default()).1.unwrap();
    let last = Frame { step: 2, ..Frame::default() };
    assert_eq!(viewer.locate(last.clone(), &[3]).unwrap(), None);
    viewer.adopt_pairing(&judge.pairing(1).unwrap());
    assert_eq!(viewer.locate(last, &[3]).unwrap().unwrap().row, 3);
}

#[test]
fn a_session_that_forgets_as_it_goes_gives_the_same_verdicts() {
    let request = Request { skip: words(&["livevars", "renumber-slot-indexes"]), ..Request::default() };
    let (names, mut whole, _) = finished_with(&example("neon"), request.clone());
    let mut forgetful = start(&example("neon"), request).1.unwrap();
    for step in 0..names.len() {
        forgetful.run_step().unwrap();
        assert_eq!(forgetful.check(step), whole.check(step));
        forgetful.run.forget_before(step);
    }
    assert!(export::mir(&forgetful.run, 1).is_err());
}

#[test]
fn listings_are_prepared_until_all_that_can_be_kept_are_ready() {
    let (names, mut session, _) = finished(&example("neon"), &[]);
    let frames: Vec<_> = (0..names.len()).map(|step| Frame { step, opened: Some(1), ..Frame::default() }).collect();
    assert_eq!((0..100).take_while(|_| session.prepare(&frames)).count(), names.len());
}

#[test]
fn a_text_is_opened_again_without_a_scan_unless_the_flags_change() {
    let text = [file(SUBTRACT), file(SUBTRACT).replace("name: f", "name: g")].join("---\n");
    let document = Document::read(text, Request::default(), &mut |_| {});
    let other = document.for_request(Request { function: Some("g".to_owned()), ..Request::default() }).unwrap();
    assert_eq!(Session::open(other, &pack_for(&document)).0.function_name.unwrap(), "g");
    assert!(document.for_request(Request { flags: words(&["-mcpu=k8"]), ..Request::default() }).is_none());
}

#[test]
fn a_pass_that_a_release_has_renamed_is_no_difference() {
    let named =
        |pass: &str| log(&[("first", "$x0 = MOVi64imm 1"), (pass, "$x0 = MOVZXi 1, 0"), ("last", "$x0 = MOVZXi 1, 0")]);
    let request = Request { flags: words(&["-mtriple=aarch64"]), after: Some(named("new-name")), ..Request::default() };
    let comparison = finished_with(&named("old-name"), request).1.compare();
    assert_eq!((comparison.first_difference, &*comparison.steps[1].name), (None, "old-name"));
}
