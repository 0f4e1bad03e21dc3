; vrgather must not overlap its sources, and three quarters of this source are undefined.
; init-undef gives those lanes a value, so that the allocator cannot put the result in them.
target triple = "riscv64-linux-gnu"

define void @gather_from_quarter(ptr %table, ptr %out) nounwind "target-features"="+v" {
  %quarter = load <vscale x 2 x i32>, ptr %table
  %source = call <vscale x 8 x i32> @llvm.vector.insert(<vscale x 8 x i32> poison, <vscale x 2 x i32> %quarter, i64 0)
  %steps = call <vscale x 8 x i32> @llvm.riscv.vid(<vscale x 8 x i32> poison, i64 -1)
  %indices = call <vscale x 8 x i32> @llvm.riscv.vand(<vscale x 8 x i32> poison, <vscale x 8 x i32> %steps, i32 1, i64 -1)
  %result = call <vscale x 8 x i32> @llvm.riscv.vrgather.vv(<vscale x 8 x i32> poison, <vscale x 8 x i32> %source, <vscale x 8 x i32> %indices, i64 -1)
  store <vscale x 8 x i32> %result, ptr %out
  ret void
}
