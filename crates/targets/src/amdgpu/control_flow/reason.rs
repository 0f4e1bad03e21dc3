//! The decisions of `si-lower-control-flow`.

use lanescope_mir::{Function, Reg};
use lanescope_pass::Reason;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lowering {
    If { saved: Reg, saves_all: bool },
    Else { saved: Reg },
    Break { left: Reg },
    Loop,
    Rejoin { mask: Reg, ends_block: bool },
    RejoinDropped { mask: Reg },
}

impl Reason for Lowering {
    fn kind(&self) -> &'static str {
        if matches!(self, Self::RejoinDropped { .. }) { "erase" } else { "convert" }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::If { saved: mask, .. }
            | Self::Else { saved: mask }
            | Self::Break { left: mask }
            | Self::Rejoin { mask, .. }
            | Self::RejoinDropped { mask } => vec![mask],
            Self::Loop => Vec::new(),
        }
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let mask = self.regs().first().map(|&reg| function.reg_text(reg)).unwrap_or_default();
        match self {
            Self::If { saves_all: true, .. } => {
                format!(
                    "SI_IF leaves on the lanes that pass. Only its rejoin reads {mask}, so that is a copy of all of $exec."
                )
            }
            Self::If { .. } => format!("SI_IF leaves on the lanes that pass, and keeps the others in {mask}."),
            Self::Else { .. } => {
                format!("SI_ELSE switches to the lanes that waited, and keeps those that ran in {mask}.")
            }
            Self::Break { .. } => format!("The running lanes that leave the loop here are added to {mask}."),
            Self::Loop => "The loop goes round again while any of its lanes still runs.".to_owned(),
            Self::Rejoin { ends_block: false, .. } => {
                format!("The lanes in {mask} run again, from the top of the block.")
            }
            Self::Rejoin { .. } => format!("The lanes in {mask} run again. The block writes {mask}, so it ends here."),
            Self::RejoinDropped { .. } => {
                format!("Nothing depends on $exec before an outer rejoin restores it, so the rejoin of {mask} goes.")
            }
        }
    }
}
