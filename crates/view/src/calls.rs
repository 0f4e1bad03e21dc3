//! What a call leaves of the register file, in words.

use lanescope_mir::RegMask;

use super::Scene;

/// Longer lists are cut, since a bank may have hundreds of registers.
const MOST_NAMED: usize = 16;

impl Scene {
    /// For each bank of registers that the function uses, those that survive a call with this mask.
    pub fn describe_clobbers(&self, mask: &RegMask) -> String {
        let (function, target) = (&self.function, &self.function.target);
        let mut lines = vec!["The call overwrites every register that it does not preserve.".to_owned()];
        for &class in &self.banks().classes {
            let members: Vec<_> = target.members(class).iter().filter(|&reg| !self.machine.is_reserved(reg)).collect();
            let preserved: Vec<_> = members.iter().filter(|&&reg| !mask.clobbers(target, reg)).collect();
            let names: Vec<_> = preserved.iter().take(MOST_NAMED).map(|&&reg| function.reg_text(reg)).collect();
            let mut line =
                format!("{}: {} of {} preserved", &target.class_names[class], preserved.len(), members.len());
            if !names.is_empty() {
                let more = if preserved.len() > MOST_NAMED { " …" } else { "" };
                line += &format!(" ({}{more})", names.join(" "));
            }
            lines.push(line);
        }
        lines.join("\n")
    }
}
