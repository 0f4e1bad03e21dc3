//! Fit some virtual registers into a few physical ones.
//!
//! The rule is the allocators': a stripe takes the units under it while it is live, and no unit may be taken twice at
//! once, nor while the code names it or a call clobbers it. A result that is tied to a source must be in
//! the same register. Any assignment that keeps these rules is right.

use std::rc::Rc;

use lanescope_analysis::{LiveRange, Slot, SlotKind};
use lanescope_mir::{InstId, Reg, RegOperand, VReg};
use lanescope_target::{PhysReg, RegUnit};

use super::{Key, PosedExercise, accounts};
use crate::naming;
use crate::{Choice, ChoiceGroup, Conflict, Mistake, Phrase, Question, Viewpoint};
use lanescope_view::Session;
use lanescope_view::{Moment, Scene};

/// Of registers to assign, and of choices for each. The search for a solution is exhaustive.
const MOST: usize = 8;
const WAY_OUT: &str = "It cannot be done";

pub struct Assignment {
    scene: Rc<Scene>,
    /// For each virtual register, where it may go.
    options: Vec<Vec<Placement>>,
}

#[derive(Clone, Copy)]
struct Placement {
    vreg: VReg,
    reg: PhysReg,
}

/// One stripe of a register that has been given a placement.
struct Claim<'a> {
    /// `%3.qsub1`.
    part: String,
    /// The part of the placement that is under it.
    place: PhysReg,
    units: Vec<RegUnit>,
    range: &'a LiveRange,
}

/// A conflict, and the Why tab's account of the stripes in it.
struct Clash {
    conflict: Conflict,
    reasons: Vec<String>,
}

pub fn pose(
    session: &mut Session,
    moment: Moment,
    registers: &Phrase,
    from: &Phrase,
) -> Result<PosedExercise, Mistake> {
    let scene = naming::scene_for(session, moment, registers)?;
    let (function, target) = (&scene.function, &scene.function.target);
    let mut units = Vec::new();
    for Phrase { text, .. } in from.words() {
        let reg = scene.register_named(&text).and_then(Reg::phys);
        units.extend(target.units(reg.ok_or_else(|| from.mistake(format!("the target has no register `{text}`")))?));
    }

    let regs = registers.registers_in(&scene)?;
    if regs.len() > MOST {
        return Err(registers.mistake(format!("at most {MOST} registers can be assigned by hand")));
    }
    let mut options = Vec::new();
    let mut groups = Vec::new();
    for reg in regs {
        let name = function.reg_text(reg);
        let Some((vreg, class)) = reg.virt().and_then(|vreg| Some((vreg, function[vreg].class()?))) else {
            return Err(registers.mistake(format!("`{name}` is not a virtual register with a class")));
        };
        if scene.allocation.assigned[vreg].is_some() {
            return Err(registers.mistake(format!("`{name}` has its register by now: name an earlier pass")));
        }
        let is_offered = |reg| !scene.machine.is_reserved(reg) && target.units(reg).all(|unit| units.contains(&unit));
        let placements: Vec<_> =
            target.members(class).iter().filter(|&reg| is_offered(reg)).map(|reg| Placement { vreg, reg }).collect();
        if !(1..=MOST).contains(&placements.len()) {
            let count = placements.len();
            return Err(from.mistake(format!("these leave `{name}` {count} choices, and it must have 1 to {MOST}")));
        }
        let choice = |placement: &Placement| Choice {
            id: placement.id(&scene),
            ..Choice::plain(function.reg_text(placement.reg))
        };
        groups.push(ChoiceGroup { label: name, takes_many: false, choices: placements.iter().map(choice).collect() });
        options.push(placements);
    }

    let prompt = "Give each of these a register, so that no two values are in one place at once.".to_owned();
    let question = Question { prompt, groups, way_out: Some(WAY_OUT.to_owned()) };
    let key = Key::Assignment(Assignment { scene, options });
    Ok(PosedExercise { question, opening: Viewpoint::at(moment), reveal: Viewpoint::at(moment), key })
}

impl Placement {
    fn id(&self, scene: &Scene) -> String {
        format!("{} → {}", scene.function.reg_text(self.vreg), scene.function.reg_text(self.reg))
    }
}

impl Assignment {
    pub fn conflicts(&self, answer: &[String]) -> Vec<Conflict> {
        self.clashes(&self.chosen(answer)).into_iter().map(|clash| clash.conflict).collect()
    }

    /// Whether it is right, a solution, and the explanations.
    pub fn grade(&self, answer: &[String]) -> (bool, Vec<String>, Vec<String>) {
        let ids =
            |placements: &[Placement]| placements.iter().map(|placement| placement.id(&self.scene)).collect::<Vec<_>>();
        let chosen = self.chosen(answer);
        let clashes = self.clashes(&chosen);
        if chosen.len() == self.options.len() && clashes.is_empty() {
            return (true, ids(&chosen), vec!["No two live values ever share a register.".to_owned()]);
        }
        let first = clashes.into_iter().take(1);
        let mut explanations: Vec<_> =
            first.flat_map(|clash| [clash.conflict.sentence].into_iter().chain(clash.reasons)).collect();
        match self.solve() {
            Some(solution) => {
                explanations.push(format!("One way that works: `{}`.", ids(&solution).join("`, `")));
                (false, ids(&solution), explanations)
            }
            None => {
                let count: usize = self.options.iter().map(Vec::len).product();
                explanations.push(format!("{WAY_OUT}: each of the possible assignments ({count}) has a conflict."));
                (answer == [WAY_OUT], vec![WAY_OUT.to_owned()], explanations)
            }
        }
    }

    fn chosen(&self, answer: &[String]) -> Vec<Placement> {
        let is_chosen = |placement: &&Placement| answer.contains(&placement.id(&self.scene));
        self.options.iter().filter_map(|placements| placements.iter().find(is_chosen).copied()).collect()
    }

    fn clashes(&self, placements: &[Placement]) -> Vec<Clash> {
        let of_one = |(index, &placement): (usize, &Placement)| {
            let with_earlier = placements[..index].iter().filter_map(move |&earlier| self.between(earlier, placement));
            self.with_code(placement).into_iter().chain(with_earlier)
        };
        placements.iter().enumerate().flat_map(of_one).collect()
    }

    fn solve(&self) -> Option<Vec<Placement>> {
        let free = |placements: &Vec<Placement>| {
            placements.iter().copied().filter(|&placement| self.with_code(placement).is_none()).collect()
        };
        self.search(&self.options.iter().map(free).collect::<Vec<_>>())
    }

    /// Each choice strikes out what it rules out for the others, so that a dead end shows at once.
    fn search(&self, options: &[Vec<Placement>]) -> Option<Vec<Placement>> {
        let Some((first, rest)) = options.split_first() else { return Some(Vec::new()) };
        if rest.iter().any(Vec::is_empty) {
            return None;
        }
        first.iter().find_map(|&placement| {
            let fits = |&other: &Placement| {
                self.meeting(placement, other).is_none() && self.broken_tie(placement, other).is_none()
            };
            let left: Vec<_> =
                rest.iter().map(|placements| placements.iter().copied().filter(fits).collect()).collect();
            Some([vec![placement], self.search(&left)?].concat())
        })
    }

    fn claims(&self, Placement { vreg, reg }: Placement) -> Vec<Claim<'_>> {
        let (function, target) = (&self.scene.function, &self.scene.function.target);
        let lane_ranges = self.scene.lane_ranges(vreg.into()).into_iter();
        lane_ranges
            .map(|lane_range| {
                let units = target.unit_lanes(reg).iter().filter(|(_, lanes)| lanes.overlaps(lane_range.lanes));
                let place = target.sub_reg_names.find(&lane_range.name).and_then(|index| target.sub_reg(reg, index));
                Claim {
                    part: lane_range.text(function),
                    place: place.unwrap_or(reg),
                    units: units.map(|&(unit, _)| unit).collect(),
                    range: lane_range.range,
                }
            })
            .collect()
    }

    /// Where two placements first need the same unit at once: the two stripes, and the register that they share.
    fn meeting(&self, first: Placement, second: Placement) -> Option<(Slot, [String; 2], PhysReg)> {
        let (ours, theirs) = (self.claims(first), self.claims(second));
        let pairs = ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b)));
        let sharing = pairs.filter(|(a, b)| a.units.iter().any(|unit| b.units.contains(unit)));
        let met = sharing.filter_map(|(a, b)| Some((first_overlap(a.range, b.range)?, a, b)));
        let (slot, a, b) = met.min_by_key(|&(slot, ..)| slot)?;
        Some((slot, [a.part.clone(), b.part.clone()], if a.units.len() < b.units.len() { a.place } else { b.place }))
    }

    /// The instruction that ties a part of one register to a part of the other, if their placements put those apart.
    fn broken_tie(&self, first: Placement, second: Placement) -> Option<InstId> {
        let (function, target) = (&self.scene.function, &self.scene.function.target);
        let place = |operand: &RegOperand| {
            let placement = [first, second].into_iter().find(|placement| operand.is(placement.vreg))?;
            if operand.sub.is_part() { target.sub_reg(placement.reg, operand.sub) } else { Some(placement.reg) }
        };
        function.all_insts().find(|&id| {
            let inst = &function[id];
            // An `undef` source can be any register, so the two-address pass makes it the result's.
            let ties = inst
                .uses()
                .filter(|source| !source.is_undef())
                .filter_map(|source| Some((source, inst.tied_to(source)?)));
            ties.filter_map(|(source, result)| place(source).zip(place(result))).any(|(from, to)| from != to)
        })
    }

    fn between(&self, first: Placement, second: Placement) -> Option<Clash> {
        let scene = &*self.scene;
        if let Some(id) = self.broken_tie(first, second) {
            let [a, b] = [first, second].map(|placement| scene.function.reg_text(placement.vreg));
            let sentence = format!("{} ties `{a}` to `{b}`, so they must be in the same register.", scene.describe(id));
            let choices = vec![first.id(scene), second.id(scene)];
            let conflict = Conflict { choices, sentence, instruction: Some(scene.public_id(id)) };
            return Some(Clash { conflict, reasons: Vec::new() });
        }
        let (slot, [a, b], place) = self.meeting(first, second)?;
        let (place, when) = (self.scene.function.reg_text(place), self.scene.liveness.slots.text(slot));
        let sentence = format!("`{a}` and `{b}` would both be in `{place}` at {when}.");
        Some(self.clash(&[(first, &a), (second, &b)], slot, sentence))
    }

    /// With a physical register that the code names, or with a call.
    fn with_code(&self, placement: Placement) -> Option<Clash> {
        let (function, Scene { units, liveness, .. }) = (&self.scene.function, &*self.scene);
        self.claims(placement).into_iter().find_map(|Claim { part, place, units: taken, range }| {
            let named = taken.iter().filter_map(|&unit| first_overlap(range, units.range(unit))).min();
            let call = units.masks_within(range).find(|(_, mask)| mask.clobbers(&function.target, placement.reg));
            let (slot, obstacle) = (named.map(|slot| (slot, "the code itself keeps a value there")))
                .or(call.map(|&(slot, _)| (slot, "a call overwrites it")))?;
            let (place, when) = (function.reg_text(place), liveness.slots.text(slot));
            Some(self.clash(
                &[(placement, &part)],
                slot,
                format!("`{part}` cannot be in `{place}`: {obstacle} at {when}."),
            ))
        })
    }

    fn clash(&self, parts: &[(Placement, &str)], slot: Slot, sentence: String) -> Clash {
        let scene = &*self.scene;
        let at = scene.liveness.slots.inst_at(slot);
        let reasons = match at {
            Some(id) if slot.kind() == SlotKind::EarlyClobber => {
                vec![format!("{} is early-clobber: it writes its result while it still reads.", scene.describe(id))]
            }
            Some(id) => {
                let of_part = |&(placement, part): &(Placement, &str)| {
                    accounts(scene, placement.vreg.into(), id).into_iter().find(|account| account.part == part)
                };
                parts.iter().filter_map(of_part).map(|account| account.sentence).collect()
            }
            None => Vec::new(),
        };
        let choices = parts.iter().map(|(placement, _)| placement.id(scene)).collect();
        Clash { conflict: Conflict { choices, sentence, instruction: at.map(|id| scene.public_id(id)) }, reasons }
    }
}

fn first_overlap(a: &LiveRange, b: &LiveRange) -> Option<Slot> {
    a.overlaps(b).next().map(|(a, b)| a.start.max(b.start))
}
