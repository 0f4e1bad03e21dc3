//! Accesses that only the IR keeps apart.

use lanescope_check::Verdict;

use crate::step;

const IR: &str = "
    @global = global [8 x i64] zeroinitializer
    declare void @use(ptr)
    define void @f(ptr noalias %own, ptr %p, ptr %q, i64 %i, i32 %narrow, i1 %which) {
      %local = alloca [4 x i64]
      %escaped = alloca [4 x i64]
      call void @use(ptr %escaped)
      %loaded = load ptr, ptr %q
      %in.own = getelementptr i64, ptr %own, i64 %i
      %in.local = getelementptr i64, ptr %local, i64 %i
      %in.global = getelementptr i64, ptr @global, i64 %i
      %either = select i1 %which, ptr %own, ptr %local
      %at = getelementptr i64, ptr %p, i64 %i
      %next.i = add i64 %i, 1
      %next = getelementptr i64, ptr %p, i64 %next.i
      %half = getelementptr i8, ptr %at, i64 4
      %at.narrow = getelementptr i64, ptr %p, i32 %narrow
      ret void
    }";

fn swapped(first: &str, second: &str) -> Verdict {
    let store = |base, pointer| format!("SD $x0, {base}, 0 :: (store (s64) into %ir.{pointer})");
    let (first, second) = (store("$x10", first), store("$x11", second));
    let body = |a, b| format!("liveins: $x10, $x11\n {a}\n {b}\n PseudoRET");
    step("riscv64", &body(&first, &second)).with_ir(IR).by("machine-scheduler").verdict(&body(&second, &first))
}

#[test]
fn different_objects_and_a_constant_distance_keep_accesses_apart() {
    let pairs = [
        ["in.own", "p"],
        ["in.own", "in.global"],
        ["in.local", "loaded"],
        ["in.local", "escaped"],
        ["either", "at"],
        ["at", "next"],
    ];
    for [a, b] in pairs {
        assert_eq!([swapped(a, b), swapped(b, a)], [Verdict::Proved, Verdict::Proved], "{a} {b}");
    }
}

#[test]
fn pointers_that_may_meet_leave_the_step_undecided() {
    let pairs = [
        ["p", "q"],
        ["p", "in.global"],
        ["escaped", "loaded"],
        ["either", "in.own"],
        ["at", "half"],
        ["at", "at.narrow"],
    ];
    for [a, b] in pairs {
        assert!(matches!([swapped(a, b), swapped(b, a)], [Verdict::Undecided(_), Verdict::Undecided(_)]), "{a} {b}");
    }
}
