//! The code and lanes of a frame, and the few that are kept ready.

use std::rc::Rc;

use lanescope_check::pair_instructions;

use super::Session;
use crate::{Annotations, CodeWindow, Frame, Layout, Lineage, Listing, Location, Moment, Opened, Pressure, Scene};
use lanescope_driver::RunError;
use lanescope_driver::verdicts::Judgement;
use lanescope_driver::{Source, Version};

/// Listings are kept until they hold about so many instructions between them.
const INSTRUCTIONS_KEPT: usize = 480_000;
/// Enough for a step and its two neighbours.
const FEWEST_LISTINGS: usize = 3;
/// Beside those of the listings.
const SCENES_KEPT: usize = 2;

impl Session {
    pub fn code(
        &mut self,
        frame: impl Into<Frame>,
        first_row: usize,
        row_count: usize,
    ) -> Result<CodeWindow, RunError> {
        Ok(match self.opened_listing(frame.into())? {
            (listing, Some(opened)) => opened.window(&listing, first_row, row_count),
            (listing, None) => listing.window(first_row, row_count),
        })
    }

    /// Finds the first of `instructions` that the listing shows.
    pub fn locate(&mut self, frame: impl Into<Frame>, instructions: &[u32]) -> Result<Option<Location>, RunError> {
        let (listing, opened) = self.opened_listing(frame.into())?;
        Ok(instructions.iter().find_map(|&instruction| {
            let row = self.place(&listing, instruction)?.row;
            Some(Location { instruction, row: opened.map_or(row, |opened| opened.shift(row)) })
        }))
    }

    /// The ids by which the listing's lines know these instructions, which may be those of another dump.
    pub fn follow(&mut self, frame: Frame, instructions: &[u32]) -> Result<Vec<u32>, RunError> {
        let listing = self.listing(frame)?;
        Ok(instructions.iter().filter_map(|&id| Some(self.place(&listing, id)?.instruction)).collect())
    }

    pub fn pressure(&mut self, frame: Frame) -> Result<Vec<Pressure>, RunError> {
        Ok(self.listing(frame)?.pressure().to_vec())
    }

    /// Gets one more of `frames` ready to show, so that going there takes no time. They are in the order of need, and
    /// only the first few are kept. Returns whether it found one to do.
    pub fn prepare(&mut self, frames: &[Frame]) -> bool {
        let wanted = frames.iter().take(self.listings_kept()).map(|frame| Frame { opened: None, ..frame.clone() });
        // Each that is ready counts as used, so that the new one takes the place of none of them.
        let missing: Vec<_> = wanted.rev().filter(|frame| self.listings.get(frame).is_none()).collect();
        let Some(listing) = missing.last().and_then(|frame| self.listing(frame.clone()).ok()) else { return false };
        listing.pressure();
        listing.after.spill_slots();
        true
    }

    /// Few of a log, since each dump is a function of its own, which takes far longer to make and far more room.
    pub fn listings_kept(&self) -> usize {
        match self.run.stages[0].source {
            Source::Text(Some(ref input)) => {
                (INSTRUCTIONS_KEPT / input.snapshot.function.inst_capacity().max(1)).min(self.run.stages.len())
            }
            _ => 0,
        }
        .max(FEWEST_LISTINGS)
    }

    fn opened_listing(&mut self, frame: Frame) -> Result<(Rc<Listing>, Option<Opened>), RunError> {
        let (opened, listing) = (frame.opened, self.listing(frame)?);
        let opened = opened.and_then(|instruction| Opened::at(&listing, self.place(&listing, instruction)?.row));
        Ok((listing, opened))
    }

    fn place(&self, listing: &Listing, instruction: u32) -> Option<Location> {
        let in_scene =
            |scene: &Scene| listing.locate(scene.public_id(self.pairings.follow(instruction, scene.lineage)?));
        in_scene(&listing.after).or_else(|| in_scene(&listing.before))
    }

    /// A dump that cannot be read is shown as the last that can. The page hears of its failure once the step has run.
    pub fn scene(&mut self, moment: Moment) -> Result<Rc<Scene>, RunError> {
        let listed =
            || self.listings.iter().find(|(frame, _)| frame.moment() == moment).map(|(_, own)| own.after.clone());
        if let Some(scene) = self.scenes.get(&moment).or_else(listed) {
            return Ok(scene);
        }
        let version = match self.run.version_at(moment) {
            Err(RunError::Unreadable(_)) if moment.step > 0 => return self.scene((moment.step - 1).into()),
            version => version?,
        };
        let is_text = matches!(self.run.stages[moment.step].source, Source::Text(_));
        Ok(self.scenes.keep(moment, scene_of(&version, version.lineage, is_text).into(), SCENES_KEPT))
    }

    /// The findings of a step, which are about its end and not about a moment inside it.
    pub(super) fn fault_at(&self, Moment { step, decisions }: Moment) -> Option<&Judgement> {
        if decisions.is_none() { self.faults.get(&step) } else { None }
    }

    fn listing(&mut self, frame: Frame) -> Result<Rc<Listing>, RunError> {
        let frame = Frame { opened: None, ..frame };
        if let Some(listing) = self.listings.get(&frame) {
            return Ok(listing);
        }
        let after = self.scene(frame.moment())?;
        let (before, pairing) = match (frame.other_step, &self.other) {
            (Some(step), Some(other)) => {
                let before = Rc::new(scene_of(&*other.run.version_at(step.into())?, Lineage::OTHER_RUN, false));
                let pairing = pair_instructions(&before.function, &after.function);
                (before, Some(pairing.into()))
            }
            (Some(step), None) => return Err(RunError::NotRun(step)),
            (None, _) if frame.layout == Layout::Plain => (after.clone(), None),
            (None, _) => {
                let before = self.scene(frame.base.unwrap_or(frame.step.saturating_sub(1)).into())?;
                let pairing =
                    self.pairings.between((before.lineage, &before.function), (after.lineage, &after.function));
                (before, pairing)
            }
        };

        let mut annotations = Annotations::default();
        let decisions = self.run.stages[frame.step].record.as_ref().map_or(&[][..], |record| &record.decisions);
        annotations.add_lane_reports(&after, &decisions[..decisions.len().min(frame.decisions.unwrap_or(usize::MAX))]);
        let findings = self.fault_at(frame.moment()).map(Judgement::findings);
        if let Some(finding) = findings.zip(frame.finding).and_then(|(findings, index)| findings.get(index)) {
            annotations.add_finding(&after, finding);
            let starts_at_input = frame.other_step.is_none()
                && frame.base.unwrap_or(frame.step - 1) + 1 == *self.run.group_of(frame.step).start();
            if starts_at_input {
                annotations.expected_from = finding.lanes.as_ref().and_then(|lanes| lanes.expected.inst);
            }
        }
        let listing = Listing::new(before, after, pairing.as_deref(), &frame, annotations);
        Ok(self.listings.keep(frame, listing.into(), self.listings_kept()))
    }
}

/// Between `llc`'s passes, code need not be what a file must be, so there our verifier's word is only a remark.
fn scene_of(version: &Version, lineage: Lineage, violations_are_findings: bool) -> Scene {
    let mut scene = Scene::new(&version.snapshot, &version.machine, lineage);
    scene.annotations.add_violations(&version.violations, violations_are_findings);
    scene.annotations.add_reported(&version.reported);
    scene
}
