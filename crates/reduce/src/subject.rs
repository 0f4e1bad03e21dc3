//! What is reduced, and the test that each smaller version must pass.

use std::sync::Arc;

use lanescope_check::pair_instructions;
use lanescope_mir::{Function, InstId, IrSection, MirFile, PrintOptions, print_file, verify};
use lanescope_target::Opcode;

use super::cuts::{Cut, Place, weight};
use lanescope_driver::verdicts::{Finding, FindingKind, Judgement, Step};
use lanescope_driver::{Input, Needs, Options, Run};

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "there are only two at a time")]
pub enum Subject {
    /// A function that our pipeline breaks under these options.
    Run { function: Function, options: Options },
    /// A step of any compiler. Both sides are cut alike, and `after` is no longer what that compiler would make.
    Pair { before: Function, after: Function, options: Options, origin: Origin },
    /// A function that passes the caller's test.
    Tested { function: Function, options: Options, test: Test },
}

/// Where a pair is from, which decides what counts as a finding in it.
#[derive(Clone, Default)]
pub struct Origin {
    pub passes: Vec<String>,
    pub is_in_log: bool,
}

pub type Test = Arc<dyn Fn(&Function) -> bool + Send + Sync>;

/// What makes two findings the same.
#[derive(PartialEq)]
pub struct Symptom {
    pub pass: Option<String>,
    kind: FindingKind,
    opcode: Option<Opcode>,
    /// In a pair, whose ids survive the cuts: the instructions that read it, made what was expected, and what was found.
    involved: [Option<InstId>; 3],
    /// In a pair, where all its findings are.
    others: Vec<Option<InstId>>,
    /// In a pair, what the faulty instruction was before the step. Some findings would remain without it.
    original: Option<InstId>,
}

/// A place in the one function, or in either or both of a pair.
pub type Places = [Option<Place>; 2];

impl Symptom {
    fn of(finding: &Finding, after: &Function, pass: Option<String>) -> Self {
        let origins = finding.lanes.as_ref().map_or([None; 2], |lanes| [lanes.expected.inst, lanes.found.inst]);
        let involved = if pass.is_some() { [None; 3] } else { [finding.inst, origins[0], origins[1]] };
        Self {
            pass,
            kind: finding.kind,
            opcode: finding.inst.map(|id| after[id].opcode()),
            involved,
            others: Vec::new(),
            original: None,
        }
    }

    fn is(&self, finding: &Finding, after: &Function) -> bool {
        let found = Self::of(finding, after, self.pass.clone());
        (found.kind, found.opcode, found.involved) == (self.kind, self.opcode, self.involved)
    }
}

impl Subject {
    /// Nothing if there is no finding. Fails if the options do not make a pipeline.
    pub(super) fn symptom(&self) -> Result<Option<Symptom>, String> {
        match self {
            Self::Tested { .. } => Ok(None),
            Self::Pair { before, after, options, origin } => {
                let judgement = judge_pair(before, after, options, origin);
                let others = judgement.findings().iter().map(|finding| finding.inst).collect();
                let original = |faulty| {
                    pair_instructions(before, after).insts.iter().find(|pair| pair.1 == faulty).map(|pair| pair.0)
                };
                Ok(judgement.findings().first().map(|first| Symptom {
                    others,
                    original: first.inst.and_then(original),
                    ..Symptom::of(first, after, None)
                }))
            }
            Self::Run { function, options } => {
                let mut run = Run::of(function.clone(), options, Needs::VERDICTS)?;
                Ok(std::iter::from_fn(|| run.next_verdict()).find_map(|checked| {
                    let [_, after] = checked.versions?;
                    Some(Symptom::of(checked.judgement.findings().first()?, after.function(), checked.passes))
                }))
            }
        }
    }

    pub(super) fn shows(&self, symptom: Option<&Symptom>) -> bool {
        let is_valid = |function: &Function, options: &Options| {
            verify(function, &options.machine(function).always_live(function)).is_empty()
        };
        match (self, symptom) {
            (Self::Tested { function, options, test }, _) => is_valid(function, options) && test(function),
            (_, None) => false,
            (Self::Pair { before, after, options, origin }, Some(symptom)) => {
                if symptom.original.is_some_and(|id| !before.contains(id))
                    || !is_valid(before, options)
                    || (symptom.kind != FindingKind::Invalid && !is_valid(after, options))
                {
                    return false;
                }
                // Any further finding might be the work of a cut, and would mislead whoever reads the result.
                let judgement = judge_pair(before, after, options, origin);
                judgement.findings().iter().all(|finding| symptom.others.contains(&finding.inst))
                    && judgement.findings().iter().any(|finding| symptom.is(finding, after))
            }
            (Self::Run { function, options }, Some(symptom)) => {
                is_valid(function, options) && run_shows(function, options, symptom)
            }
        }
    }

    /// The function as a file, or the pair as two. `ir` is printed only if the function loses its finding without it.
    pub fn texts(&self, ir: Option<&IrSection>) -> Vec<String> {
        let print = |function: &Function| print_file(None, [&tidied(function)], PrintOptions { simplify: true });
        let (function, options) = match self {
            Self::Pair { before, after, .. } => return vec![print(before), print(after)],
            Self::Tested { function, .. } => return vec![print_file(ir, [function], PrintOptions::default())],
            Self::Run { function, options } => (function, options),
        };
        let bare = print(function);
        let input = Input::read(&bare, options);
        let reread = input.file.functions.first().and_then(|source| input.load(source, &function.target.pack).ok());
        let symptom =
            |function: &Function| Self::Run { function: function.clone(), options: options.clone() }.symptom();
        let stands_alone = reread.is_some_and(|reread| symptom(&reread.function) == symptom(function));
        vec![if stands_alone { bare.clone() } else { print_file(ir, [function], PrintOptions::default()) }]
    }

    /// The function, or the one before the step.
    pub(super) fn function(&self) -> &Function {
        let (Self::Run { function, .. } | Self::Tested { function, .. } | Self::Pair { before: function, .. }) = self;
        function
    }

    pub(super) fn size(&self) -> usize {
        self.function().all_insts().count()
    }

    /// From the end of the function, since what follows a fault seldom matters.
    pub(super) fn places(&self, cut: Cut) -> Vec<Places> {
        let (before, after) = match self {
            Self::Run { function, .. } | Self::Tested { function, .. } => {
                return cut.places(function).into_iter().rev().map(|place| [Some(place), None]).collect();
            }
            Self::Pair { before, after, .. } => (before, after),
        };
        let pairing = pair_instructions(before, after);
        let blocks = pairing.blocks.iter().map(|&(old, new)| (Place::Block(old), Place::Block(new)));
        let twins: std::collections::BTreeMap<_, _> =
            blocks.chain(pairing.insts.iter().map(|&(old, new)| (Place::Inst(old), Place::Inst(new)))).collect();
        let paired: std::collections::BTreeSet<_> = twins.values().collect();
        // On its own, an instruction may go only if it is dead: otherwise the cut could be what makes the finding.
        let may_stand_alone = cut == Cut::Unused;
        let twin = |place| if may_stand_alone { None } else { twins.get(&place).copied() };
        let old = cut.places(before).into_iter().rev().map(|place| [Some(place), twin(place)]);
        let new = cut
            .places(after)
            .into_iter()
            .rev()
            .filter(|place| may_stand_alone || !paired.contains(place))
            .map(|place| [None, Some(place)]);
        old.chain(new).filter(|[old, new]| may_stand_alone || old.is_some() && new.is_some()).collect()
    }

    /// Nothing unless the result is smaller.
    pub(super) fn after_cut(&self, cut: Cut, places: &[Places]) -> Option<Self> {
        let apply = |function: &Function, side: usize, options: &Options| {
            let (mut function, machine) = (function.clone(), options.machine(function));
            cut.apply(&mut function, &machine, places.iter().filter_map(|sides| sides[side]));
            function
        };
        let smaller = |function: &Function, options| {
            let candidate = apply(function, 0, options);
            if weight(&candidate) < weight(function) { as_printed(&candidate) } else { None }
        };
        match self {
            Self::Run { function, options } => {
                Some(Self::Run { function: smaller(function, options)?, options: options.clone() })
            }
            Self::Tested { function, options, test } => Some(Self::Tested {
                function: smaller(function, options)?,
                options: options.clone(),
                test: test.clone(),
            }),
            Self::Pair { before, after, options, origin } => {
                let (old, new) = (apply(before, 0, options), apply(after, 1, options));
                // A finding in an empty function would say nothing of where its value comes from.
                let is_smaller =
                    old.all_insts().next().is_some() && weight(&old) + weight(&new) < weight(before) + weight(after);
                is_smaller.then(|| Self::Pair {
                    before: old,
                    after: new,
                    options: options.clone(),
                    origin: origin.clone(),
                })
            }
        }
    }
}

fn judge_pair(before: &Function, after: &Function, options: &Options, origin: &Origin) -> Judgement {
    let (machine, passes) = (options.machine(after), Vec::from_iter(origin.passes.iter().map(String::as_str)));
    Step { passes: &passes, dumps: origin.is_in_log.then(Default::default), ..Step::new(before, after, &machine) }
        .judge()
}

/// Whether the first finding of our passes is still the symptom.
fn run_shows(function: &Function, options: &Options, symptom: &Symptom) -> bool {
    let Ok(mut run) = Run::of(function.clone(), options, Needs::VERSIONS) else { return false };
    let findings = |run: &Run, step| match run.check(step) {
        Ok(Some(checked)) => checked.judgement.findings().to_vec(),
        _ => Vec::new(),
    };
    while let Ok(step) = run.advance() {
        // Most attempts lose the finding, so the steps before it are checked only for those that do not.
        if run.group_name(step) == symptom.pass
            && let Ok(after) = run.version(step)
            && findings(&run, step).iter().any(|finding| symptom.is(finding, after.function()))
        {
            return (0..step).all(|earlier| findings(&run, earlier).is_empty());
        }
    }
    false
}

fn tidied(function: &Function) -> Function {
    let mut tidied = function.clone();
    tidied.drop_unused();
    tidied
}

/// Reading numbers the registers afresh, which can change an allocation, and it is the text that must show the fault.
fn as_printed(function: &Function) -> Option<Function> {
    let text = print_file(None, [&tidied(function)], PrintOptions::default());
    let mut source = MirFile::read(&text).functions.pop()?;
    source.header.ir = function.header.ir.clone();
    Some(source.parse(&text, function.target.clone()).ok()?.0)
}
