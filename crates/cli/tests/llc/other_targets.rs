//! The targets that have a pack and no hooks.

use lanescope_target::catalog;

use crate::support::{for_each, lanescope};
use crate::{assert_same_lines, llc, mir_at, reread, text};

const MAIN_TARGETS: [&str; 8] = ["aarch64", "amdgpu", "arm", "hexagon", "powerpc", "riscv", "systemz", "x86"];

const LOOP: &str = "
define i32 @mix(ptr %data, i32 %count, i32 %seed) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ %seed, %entry ], [ %b, %loop ]
  %b = phi i32 [ 1, %entry ], [ %sum, %loop ]
  %address = getelementptr i32, ptr %data, i32 %index
  %word = load i32, ptr %address
  %mixed = xor i32 %word, %a
  %sum = add i32 %mixed, %b
  store i32 %a, ptr %address
  %next = add i32 %index, 1
  %more = icmp ne i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}";

#[test]
fn each_is_read_verified_and_allocated_and_has_llcs_intervals() {
    let entries: Vec<_> = catalog::ENTRIES.iter().filter(|entry| !MAIN_TARGETS.contains(&entry.name)).collect();
    for_each(
        &entries,
        |entry| entry.name.to_owned(),
        |entry| {
            let flags =
                format!("-mtriple={} {}", entry.triple, if entry.name == "r600" { "-mcpu=redwood" } else { "" });
            // R600 has only kernels, and no generic address space.
            let kernel = LOOP.replace("define i32", "define amdgpu_kernel void").replace("ret i32 %sum", "ret void");
            let ir = if entry.name == "r600" { kernel.replace("ptr %", "ptr addrspace(1) %") } else { LOOP.to_owned() };
            let mir = mir_at(&flags, "before=register-coalescer", &ir);
            let printed = lanescope(&format!("{flags} -run-pass=none"), &mir).success().stdout;
            assert_same_lines(&reread(&flags, &printed), &reread(&flags, &mir));

            let print = format!("{flags} -passes=print<live-intervals>");
            let [ours, theirs] =
                [lanescope(&print, &mir), llc(&print, &mir)].map(|tool| text::intervals(&tool.success().stderr));
            assert_same_lines(&ours, &theirs);

            let ssa = mir_at(&flags, "before=detect-dead-lanes", &ir);
            let allocated = lanescope(&format!("{flags} -stop-after=virtregrewriter"), &ssa).success();
            assert!(allocated.stderr.contains("does not know this target's branches"));
            assert!(reread(&flags, &allocated.stdout).contains("noVRegs:         true"));
        },
    );
}
