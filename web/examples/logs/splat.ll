; A vector constant that must outlive a call, which preserves no vector register.
target triple = "riscv64-unknown-linux-gnu"

declare void @pause()

define void @fill_twice(ptr %first, ptr %second) nounwind "target-features"="+v" {
  store <vscale x 2 x i32> splat (i32 7), ptr %first
  call void @pause()
  store <vscale x 2 x i32> splat (i32 7), ptr %second
  ret void
}

define void @fill_once(ptr %only) nounwind "target-features"="+v" {
  store <vscale x 2 x i32> splat (i32 7), ptr %only
  ret void
}
