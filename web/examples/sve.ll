; Loads three interleaved streams and stores two. The middle lane of the load is never read.
; FLAGS: -enable-subreg-liveness
target triple = "aarch64-linux-gnu"

define void @drop_middle(ptr %in, ptr %out, <vscale x 4 x i1> %active) nounwind "target-features"="+sve" {
  %xyz = call { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } @llvm.aarch64.sve.ld3.sret(<vscale x 4 x i1> %active, ptr %in)
  %x = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } %xyz, 0
  %z = extractvalue { <vscale x 4 x i32>, <vscale x 4 x i32>, <vscale x 4 x i32> } %xyz, 2
  %sum = add <vscale x 4 x i32> %x, %z
  %product = mul <vscale x 4 x i32> %x, %z
  call void @llvm.aarch64.sve.st2(<vscale x 4 x i32> %sum, <vscale x 4 x i32> %product, <vscale x 4 x i1> %active, ptr %out)
  ret void
}
