//! Small steps on several targets, each with outputs that are right, wrong, or beyond the checker.

mod constraints;
mod control_flow;
mod doubts;
mod frames;
mod geometry;
mod hidden_state;
mod lanes;
mod lowering;
mod permissions;
mod pointers;
mod slots;
mod terms;
mod vector_config;
mod zeroing;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use expect_test::Expect;
use lanescope_check::{Finding, Judgement, Verdict};
use lanescope_machine::MachineOptions;
use lanescope_mir::{Function, MirFile, verify};
use lanescope_target::{Pack, Target, TargetSpec, catalog};

static PACKS: LazyLock<Mutex<HashMap<&str, Arc<Pack>>>> = LazyLock::new(Mutex::default);

/// `machine` is a triple, perhaps followed by features or by a CPU.
fn target(machine: &str) -> Arc<Target> {
    let (triple, rest) = machine.split_once(' ').unwrap_or((machine, ""));
    let (cpu, features) = if rest.starts_with(['+', '-']) { ("", rest) } else { (rest, "") };
    let entry = catalog::for_triple(triple).unwrap();
    let pack = PACKS.lock().unwrap().entry(entry.name).or_insert_with(|| entry.load()).clone();
    Arc::new(Target::new(pack, TargetSpec { triple: triple.into(), cpu: cpu.into(), features: features.into() }))
}

struct Step {
    target: Arc<Target>,
    ir: String,
    fields: String,
    before: String,
    passes: Vec<&'static str>,
}

fn step(machine: &str, before: &str) -> Step {
    Step {
        target: target(machine),
        ir: String::new(),
        fields: String::new(),
        before: before.to_owned(),
        passes: Vec::new(),
    }
}

/// `text` with the one `old` in it replaced.
#[track_caller]
fn edit(text: &str, old: &str, new: &str) -> String {
    assert_eq!(text.matches(old).count(), 1, "'{old}' in {text}");
    text.replace(old, new)
}

impl Step {
    /// Spill slots of these sizes.
    fn with_slots(self, sizes: &[u32]) -> Self {
        let slots =
            sizes.iter().enumerate().map(|(id, size)| format!("  - {{ id: {id}, type: spill-slot, size: {size} }}\n"));
        self.with_fields(&format!("stack:\n{}", slots.collect::<String>()))
    }

    fn by(self, pass: &'static str) -> Self {
        Self { passes: vec![pass], ..self }
    }

    fn with_ir(self, module: &str) -> Self {
        Self { ir: format!("--- |{module}\n...\n"), ..self }
    }

    fn with_fields(self, fields: &str) -> Self {
        Self { fields: self.fields + fields, ..self }
    }

    #[track_caller]
    fn parse(&self, body: &str) -> Function {
        let label = if body.trim_start().starts_with("bb.") { "" } else { "bb.0:\n" };
        let lines: String = format!("{label}{body}").lines().map(|line| format!("  {}\n", line.trim())).collect();
        let text = format!("{}---\nname: f\ntracksRegLiveness: true\n{}body: |\n{lines}...\n", self.ir, self.fields);
        let parsed = MirFile::read(&text).functions[0].parse(&text, self.target.clone());
        parsed.unwrap_or_else(|errors| panic!("{errors:?}\n{text}")).0
    }

    #[track_caller]
    fn verdict(&self, after: &str) -> Verdict {
        self.judgement(after).verdict
    }

    #[track_caller]
    fn judgement(&self, after: &str) -> Judgement {
        let (before, after) = (self.parse(&self.before), self.parse(after));
        let machine = lanescope_targets::machine(&after, MachineOptions::default());
        assert_eq!(verify(&before, &machine.always_live(&before)), []);
        self.judge(&before, &after)
    }

    fn judge(&self, before: &Function, after: &Function) -> Judgement {
        let machine = lanescope_targets::machine(after, MachineOptions::default());
        lanescope_check::Step { passes: &self.passes, ..lanescope_check::Step::new(before, after, &machine) }.judge()
    }

    fn edited(&self, old: &str, new: &str) -> String {
        edit(&self.before, old, new)
    }

    #[track_caller]
    fn proves(&self, after: &str) -> &Self {
        assert_eq!(self.verdict(after), Verdict::Proved);
        self
    }

    #[track_caller]
    fn finds(&self, after: &str, message: Expect) -> Finding {
        let Verdict::Findings(findings) = self.verdict(after) else { panic!("no finding: {:?}", self.verdict(after)) };
        message.assert_eq(&findings[0].message);
        findings[0].clone()
    }

    #[track_caller]
    fn doubts(&self, after: &str, reason: Expect) {
        let Verdict::Undecided(doubt) = self.verdict(after) else { panic!("decided: {:?}", self.verdict(after)) };
        reason.assert_eq(&doubt.reason);
    }
}
