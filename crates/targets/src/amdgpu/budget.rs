//! How many registers of each file a function may use. Matches `GCNSubtarget::getMaxNumSGPRs` and `getMaxNumVectorRegs`.
//!
//! The waves on one execution unit share its registers, so the more waves a function must leave room for, the fewer it gets.

use lanescope_mir::IrFunction;
use lanescope_target::Target;

const MAX_WORKGROUP_SIZE: u32 = 1024;
/// Of one file of vector registers.
const FILE_SIZE: u32 = 256;
/// What a trap handler takes from each wave.
const TRAP_SGPRS: u32 = 16;
const SHADERS: [&str; 6] = ["amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls"];

pub struct Budget {
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
}

/// The least and the most of something.
type Bounds = (u32, u32);

struct Hardware<'a> {
    target: &'a Target,
    ir: &'a IrFunction,
    is_gfx10: bool,
    wave_size: u32,
    /// The execution units that share a workgroup.
    units: u32,
    /// On one unit.
    max_waves: u32,
}

impl Budget {
    pub fn of(target: &Target, ir: &IrFunction) -> Self {
        let has = |feature| target.has_feature(feature);
        let is_gfx10 = has("gfx10-insts");
        let max_waves = [("gfx90a-insts", 8), ("gfx10-3-insts", 16), ("gfx10-insts", 20)];
        let hardware = Hardware {
            target,
            ir,
            is_gfx10,
            wave_size: if has("wavefrontsize64") { 64 } else { 32 },
            units: if is_gfx10 && has("cumode") && !has("gfx1250-insts") { 2 } else { 4 },
            max_waves: max_waves.iter().find(|(feature, _)| has(feature)).map_or(10, |&(_, waves)| waves),
        };
        let waves = hardware.waves();
        let (vgprs, agprs) = hardware.split(hardware.vector_registers(waves));
        Self { sgprs: hardware.scalar_registers(waves), vgprs, agprs }
    }
}

impl Hardware<'_> {
    fn has(&self, feature: &str) -> bool {
        self.target.has_feature(feature)
    }

    /// The two numbers of an attribute such as `"1,256"`, each if it is there.
    fn attribute(&self, name: &str) -> [Option<u32>; 2] {
        let mut numbers =
            self.ir.attribute(name).unwrap_or_default().split(',').map(|number| number.trim().parse().ok());
        [numbers.next().flatten(), numbers.next().flatten()]
    }

    fn is_shader(&self) -> bool {
        SHADERS.iter().any(|convention| self.ir.has_keyword(convention))
    }

    /// In waves.
    fn workgroup_sizes(&self) -> Bounds {
        let (least, most) = match self.attribute("amdgpu-flat-work-group-size") {
            [Some(least @ 1..), Some(most @ ..=MAX_WORKGROUP_SIZE)] if least <= most => (least, most),
            _ => (1, if self.is_shader() { self.wave_size } else { MAX_WORKGROUP_SIZE }),
        };
        (least.div_ceil(self.wave_size), most.div_ceil(self.wave_size))
    }

    /// The most waves that one unit can hold, as workgroups of these sizes share its barriers and its local memory.
    fn occupancy(&self, (smallest, largest): Bounds) -> u32 {
        let spans_two_processors = self.is_gfx10 && !self.has("cumode");
        let sizes = [32768, 65536, 163840, 327680];
        let memory = sizes.into_iter().rfind(|bytes| self.has(&format!("addressablelocalmemorysize{bytes}")));
        let memory: u32 = memory.unwrap_or(sizes[0]) << u32::from(spans_two_processors);
        let fit_in_memory = memory / self.attribute("amdgpu-lds-size")[0].unwrap_or(0).max(1);
        let (slots, barriers) = (self.max_waves * self.units, if spans_two_processors { 32 } else { 16 });
        let groups = |size: u32| fit_in_memory.min(if size == 1 { slots } else { (slots / size).min(barriers) });
        let (of_small, of_large) = (smallest * groups(smallest), largest * groups(largest));
        let waves = if of_large >= of_small {
            of_large
        } else {
            // Somewhat larger groups may fill the slots that the smallest leave over.
            of_small + groups(smallest) * ((slots - of_small) / groups(smallest)).min(largest - smallest)
        };
        waves.div_ceil(self.units).clamp(1, self.max_waves)
    }

    /// The waves on one unit that the function is to allow for.
    fn waves(&self) -> Bounds {
        let sizes = self.workgroup_sizes();
        let most = self.occupancy(sizes);
        let least = sizes.1.div_ceil(self.units).min(most);
        let [asked_least, asked_most] = self.attribute("amdgpu-waves-per-eu");
        let (asked_least, asked_most) = (asked_least.unwrap_or(1), asked_most.unwrap_or(self.max_waves));
        let is_possible = (least..=most.min(asked_most)).contains(&asked_least) && asked_most <= self.max_waves;
        if is_possible { (asked_least, asked_most.min(most)) } else { (least, most) }
    }

    fn scalar_registers(&self, (least, most): Bounds) -> u32 {
        let special = self.special_sgprs();
        // The registers of a unit, the step in which a wave gets them, and how many it can have and can name.
        let (total, granule, limit, named) =
            if self.has("gfx8-insts") { (800, 16, 112, 102) } else { (512, 8, 104, 104) };
        let has_trap_handler = self.has("trap-handler") && self.target.spec.triple.contains("amdhsa");
        let share = |waves: u32| {
            (total / waves).saturating_sub(if has_trap_handler { TRAP_SGPRS } else { 0 }) / granule * granule
        };
        let (floor, ceiling, named) = if self.is_gfx10 {
            (0, 108, 106)
        } else {
            let floor = if most >= self.max_waves { 0 } else { (share(most + 1) + 1).min(named) };
            (floor, share(least).min(limit), share(least).min(named))
        };
        let asked =
            self.attribute("amdgpu-num-sgpr")[0].filter(|&count| count > special && (floor..=ceiling).contains(&count));
        let count = if self.has("sgpr-init-bug") { 96 } else { asked.unwrap_or(ceiling) };
        (count - special).min(named)
    }

    /// Those that stand in for `$vcc`, the flat scratch address and the replay mask.
    fn special_sgprs(&self) -> u32 {
        let is_kernel = self.ir.has_keyword("amdgpu_kernel") || self.ir.has_keyword("spir_kernel");
        let is_entry = is_kernel || self.is_shader() || self.ir.has_keyword("amdgpu_cs");
        let has_runtime = ["amdhsa", "mesa3d"].iter().any(|os| self.target.spec.triple.contains(os));
        let kernel_sets_it = is_kernel && has_runtime && self.ir.attribute("amdgpu-no-flat-scratch-init").is_none();
        let has_flat_scratch = self.has("architected-flat-scratch")
            || (self.has("flat-address-space") && (kernel_sets_it || (is_entry && self.has("enable-flat-scratch"))));
        let may_replay = self.has("xnack-support") && self.target.stated_feature("xnack") != Some(false);
        if self.is_gfx10 {
            2
        } else if has_flat_scratch && self.has("gfx8-insts") {
            6
        } else if has_flat_scratch || may_replay {
            4
        } else {
            2
        }
    }

    /// VGPRs and AGPRs together, where they are one file.
    fn vector_registers(&self, (least, most): Bounds) -> u32 {
        let per_wave = 64 / self.wave_size;
        let (total, granule) = if self.has("gfx90a-insts") {
            (512, 8)
        } else if self.has("allocate1_5xvgprs") {
            (768 * per_wave, 12 * per_wave)
        } else if self.is_gfx10 {
            (512 * per_wave, per_wave * if self.has("gfx10-3-insts") { 8 } else { 4 })
        } else {
            (256, 4 * per_wave)
        };
        let (granule, named) = match self.attribute("amdgpu-dynamic-vgpr-block-size")[0] {
            _ if self.has("gfx90a-insts") => (granule, 512),
            Some(block @ (16 | 32)) => (block, 8 * block),
            _ if self.has("1024-addressable-vgprs") => (granule, 512 * per_wave),
            _ => (granule, FILE_SIZE),
        };
        let share = |waves: u32| total / waves / granule * granule;
        let ceiling = share(least).min(named);
        // With fewer than this, more waves would fit than the function is to have.
        let most = most.max((total / named.next_multiple_of(granule)).clamp(1, self.max_waves));
        let floor =
            if share(most) <= share(self.max_waves) { 0 } else { 1 + share(most + 1).min(share(most) - granule) };
        match self.attribute("amdgpu-num-vgpr")[0] {
            Some(asked) if asked != ceiling => {
                asked.saturating_mul(if self.has("gfx90a-insts") { 2 } else { 1 }).min(ceiling).max(floor.min(ceiling))
            }
            _ => ceiling,
        }
    }

    /// Into VGPRs and AGPRs.
    fn split(&self, registers: u32) -> (u32, u32) {
        if !self.has("gfx90a-insts") {
            return (registers, if self.has("mai-insts") { registers } else { 0 });
        }
        let (least, most) = match self.attribute("amdgpu-agpr-alloc") {
            [Some(least), most] => (least.min(FILE_SIZE).next_multiple_of(4), most.unwrap_or(u32::MAX)),
            [None, _] => (registers / 2, registers / 2),
        };
        let vgprs = (registers - least.min(registers)).min(FILE_SIZE);
        (vgprs, (registers - vgprs).min(most.max(least)))
    }
}
