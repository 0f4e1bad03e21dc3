//! Why an instruction was picked.

use lanescope_mir::{Function, InstId, Reg};
use lanescope_pass::Reason;
use lanescope_pass::words::counted;

/// The end of the region that an instruction is added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Top,
    Bottom,
}

/// In the order in which they are asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heuristic {
    PhysicalRegister,
    ExcessPressure,
    CriticalPressure,
    Stall,
    Cluster,
    WeakEdges,
    MaximumPressure,
    SparedResource,
    WantedResource,
    ShorterWait,
    LongerPath,
    BeforeLoad,
    InputOrder,
    /// Nothing tells the best at the top from the best at the bottom.
    BottomFirst,
    /// The other would win now, but it lost to a third, or the two were compared in an earlier cycle.
    EarlierComparison,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub end: End,
    /// Counted from that end.
    pub cycle: u32,
    pub moves: bool,
    /// The other candidates at that end and the best at the other, each with the heuristic by which it lost.
    pub rivals: Vec<(InstId, Heuristic)>,
    /// How many copies of physical registers it has brought to its side.
    pub pulled: usize,
    pub regs: Vec<Reg>,
}

impl Pick {
    /// The candidate that held out longest among those at its own end, if there are any.
    pub fn closest_rival(&self) -> Option<(InstId, Heuristic)> {
        let rank = |&(_, heuristic): &(InstId, Heuristic)| (heuristic < Heuristic::BottomFirst, heuristic);
        self.rivals.iter().rev().copied().max_by_key(rank)
    }
}

impl Heuristic {
    /// With the name that `llc -debug-only=machine-scheduler` has for it.
    pub fn explanation(self, end: End) -> &'static str {
        match (self, end) {
            (Self::PhysicalRegister, _) => "that keeps a physical register live for less long (PHYS-REG)",
            (Self::ExcessPressure, _) => "that leaves less pressure beyond the registers that there are (REG-EXCESS)",
            (Self::CriticalPressure, _) => "that adds less to the peak of a register file that overflows (REG-CRIT)",
            (Self::Stall, _) => "it stalls the pipeline for less long (STALL)",
            (Self::Cluster, _) => "it is clustered or fused with the last pick (CLUSTER)",
            (Self::WeakEdges, _) => "the other should wait for its cluster, or so that a copy can vanish (WEAK)",
            (Self::MaximumPressure, _) => "that adds less to the peak pressure of the input (REG-MAX)",
            (Self::SparedResource, _) => "it needs less of the busiest resource (RES-REDUCE)",
            (Self::WantedResource, _) => "it uses the resource that the rest is short of (RES-DEMAND)",
            (Self::ShorterWait, End::Top) => "its sources are ready sooner (TOP-DEPTH)",
            (Self::ShorterWait, End::Bottom) => "its result is needed later (BOT-HEIGHT)",
            (Self::LongerPath, End::Top) => "a longer chain of latencies follows it (TOP-PATH)",
            (Self::LongerPath, End::Bottom) => "a longer chain of latencies leads to it (BOT-PATH)",
            (Self::BeforeLoad, _) => "this processor wants an addition before a load",
            (Self::InputOrder, _) => "nothing tells them apart but the order of the input (ORDER)",
            (Self::BottomFirst, _) => "the best at the top is not clearly better",
            (Self::EarlierComparison, _) => "it came out best when the candidates were compared in turn",
        }
    }
}

impl Reason for Pick {
    fn kind(&self) -> &'static str {
        if self.moves || self.pulled > 0 { "move" } else { "keep" }
    }

    fn regs(&self) -> Vec<Reg> {
        self.regs.clone()
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let verb = if self.moves { "moves to" } else { "stays at" };
        let end = if self.end == End::Top { "top" } else { "bottom" };
        let mut sentence = format!("{opcode} {verb} the {end}, in cycle {} from there", self.cycle);
        sentence += &match self.closest_rival() {
            None => ", as the only candidate.".to_owned(),
            Some((rival, heuristic)) => {
                let result = function[rival].defs().next().map(|def| format!(" of {}", function.reg_text(def.reg)));
                format!(
                    ". Of {} candidates it beats the {}{}, since {}.",
                    self.rivals.len() + 1,
                    function.opcode_name(rival),
                    result.unwrap_or_default(),
                    heuristic.explanation(self.end)
                )
            }
        };
        if self.pulled > 0 {
            let copies = counted(self.pulled, "copy of a physical register joins", "copies of physical registers join");
            sentence += &format!(" {copies} it.");
        }
        sentence
    }
}
