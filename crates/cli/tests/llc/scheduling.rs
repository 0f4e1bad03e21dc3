//! The machine scheduler gives llc's order, on clang's code for each target that uses the generic one.

use crate::allocation::assert_same_result;
use crate::machines::MACHINES;
use crate::mir_at;
use crate::programs::each_program;
use crate::support::run;

fn assert_same_order(flags: &str, mir: &str) {
    assert_same_result(&format!("{flags} -run-pass=machine-scheduler"), mir);
}

#[test]
fn the_order_is_llcs_in_each_direction() {
    each_program(|program, flags| {
        if !["aarch64", "riscv", "x86", "thumb", "powerpc"].iter().any(|name| program.machine.name.starts_with(name)) {
            return;
        }
        let mir = mir_at(flags, "before=machine-scheduler", &program.ir);
        assert_same_order(flags, &mir);
        for direction in ["topdown", "bottomup", "bidirectional"] {
            assert_same_order(&format!("{flags} -misched-prera-direction={direction}"), &mir);
        }
    });
}

#[test]
fn each_kind_of_processor_has_its_own_order() {
    let processors = [
        ("aarch64", &["apple-m1", "neoverse-v2", "cortex-a53"][..]),
        ("riscv", &["sifive-x280", "veyron-v1", "spacemit-x60"]),
        ("x86", &["znver4", "skylake", "atom"]),
    ];
    for (name, processors) in processors {
        let machine = MACHINES.iter().find(|machine| machine.name == name).unwrap();
        let ir = machine.ir("scalars.c").replace("\"tune-cpu\"=\"generic\"", "");
        for processor in processors {
            let tuned = ir.replace("\"target-cpu\"=", &format!("\"tune-cpu\"=\"{processor}\" \"target-cpu\"="));
            assert_same_order(&machine.flags(), &mir_at(&machine.flags(), "before=machine-scheduler", &tuned));
        }
    }
}

#[test]
fn the_allocator_works_on_the_intervals_that_the_scheduler_leaves() {
    let machine = &MACHINES[0];
    let mir = mir_at(&machine.flags(), "before=machine-scheduler", &machine.ir("scalars.c"));
    let passes = "-run-pass=machine-scheduler,greedy,virtregrewriter -stress-regalloc=12";
    assert_same_result(&format!("{} {passes}", machine.flags()), &mir);
}

#[test]
fn accesses_trade_places_only_where_the_ir_keeps_them_apart_and_debug_values_follow() {
    let source = "
        struct S { char tag; long a[4]; int b; };
        int g, h[8];
        void use(int *);
        void distinct(int *restrict p, int *q) { p[0] = q[0] * 3; p[1] = q[1] * 5; p[2] = q[2] * 7; }
        void unknown(int *p, int *q) { p[0] = q[0] * 3; p[1] = q[1] * 5; p[2] = q[2] * 7; }
        void fields(struct S *s, long i) { s[i].a[1] = s[i].b * 3; s[i + 1].b = s[i + 1].a[2] * 5; s->tag = s[2].tag; }
        int local(int **p, int i) { int t[4]; t[i] = g * g; int x = **p; t[1] = x * x; return t[h[i]] + (*p)[1]; }
        int escaped(int **p, int i) { int t[4]; use(t); t[i] = g * g; int x = **p; t[1] = x * x; return t[0] + (*p)[1]; }
        void loop(int *p, int n) { for (int i = 0; i < n; i += 2) { p[i] = p[i] * n; p[i + 1] = p[i + 1] / n; } }";
    for triple in ["aarch64-linux-gnu", "riscv64-linux-gnu", "x86_64-linux-gnu"] {
        let words = ["-target", triple, "-O2", "-g", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"];
        assert_same_order(
            "",
            &mir_at("", "before=machine-scheduler", &run("clang-22", words, source).success().stdout),
        );
    }
}
