//! The checker's picture of each target's registers.

use lanescope_check::Verdict;
use lanescope_target::catalog;

use crate::{step, target};

/// For a class of each shape on every target: a part read from a virtual register is that part of its physical
/// register, and no part that does not overlap it.
#[test]
fn parts_of_virtual_and_physical_registers_agree() {
    let mut compared = 0;
    for entry in catalog::ENTRIES.iter() {
        let target = target(entry.triple);
        let (mut shapes, reserved) = (Vec::new(), target.always_reserved());
        for class in target.all_classes().filter(|&class| target.class(class).allocatable) {
            let shape = (target.bits(class), target.class(class).lanes);
            let Some(reg) = target.members(class).iter().filter(|reg| !reserved.contains(reg.index())).last() else {
                continue;
            };
            let name = |reg| &target.register_names[reg];
            let parts = target.sub_reg_indices(class).filter_map(|index| Some((index, target.sub_reg(reg, index)?)));
            let parts: Vec<_> = parts
                .filter(|&(_, part)| target.minimal_class(part).is_some() && !target.is_artificial(part))
                .collect();
            let Some(&(index, part)) = parts.last() else { continue };
            if shapes.contains(&shape) || shapes.len() >= 8 {
                continue;
            }
            shapes.push(shape);
            let (class, index) = (&target.class_names[class], &target.sub_reg_names[index]);
            let step =
                step(entry.triple, &format!("liveins: ${0}\n %0:{class} = COPY ${0}\n FAKE_USE %0.{index}", name(reg)));
            let verdict = |part| step.verdict(&format!("liveins: ${}\n FAKE_USE ${}", name(reg), name(part)));
            assert_eq!(verdict(part), Verdict::Proved, "{}: {class}.{index}", entry.name);
            for &(_, other) in parts.iter().filter(|&&(_, other)| !target.overlap(other, part)).take(2) {
                assert!(
                    matches!(verdict(other), Verdict::Findings(_)),
                    "{}: {class}.{index} against {}",
                    entry.name,
                    name(other)
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 50, "{compared}");
}
