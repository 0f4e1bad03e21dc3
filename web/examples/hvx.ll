; A widening multiply makes a pair of vectors, whose halves are then used one at a time.
target triple = "hexagon"

define void @widen_and_fold(ptr %in, ptr %out, <32 x i32> %weights) nounwind "target-cpu"="hexagonv68" "target-features"="+hvxv68,+hvx-length128b" {
  %bytes = load <32 x i32>, ptr %in
  %wide = call <64 x i32> @llvm.hexagon.V6.vmpyubv.128B(<32 x i32> %bytes, <32 x i32> %weights)
  %low = call <32 x i32> @llvm.hexagon.V6.lo.128B(<64 x i32> %wide)
  %high = call <32 x i32> @llvm.hexagon.V6.hi.128B(<64 x i32> %wide)
  %biased = call <32 x i32> @llvm.hexagon.V6.vaddh.128B(<32 x i32> %low, <32 x i32> %weights)
  %pair = call <64 x i32> @llvm.hexagon.V6.vcombine.128B(<32 x i32> %high, <32 x i32> %biased)
  %sums = call <64 x i32> @llvm.hexagon.V6.vmpyubv.acc.128B(<64 x i32> %pair, <32 x i32> %bytes, <32 x i32> %bytes)
  %even = call <32 x i32> @llvm.hexagon.V6.lo.128B(<64 x i32> %sums)
  %odd = call <32 x i32> @llvm.hexagon.V6.hi.128B(<64 x i32> %sums)
  %folded = call <32 x i32> @llvm.hexagon.V6.vavguh.128B(<32 x i32> %even, <32 x i32> %odd)
  store <32 x i32> %folded, ptr %out
  ret void
}
