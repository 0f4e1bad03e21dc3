; Thumb-2 with MVE. An interleaving load fills a pair of Q registers in two tied steps, and a scalar is one lane of a Q.
target triple = "thumbv8.1m.main-none-eabihf"

define float @mix_stereo(ptr %samples, ptr %mono) nounwind "target-features"="+mve.fp" {
  %both = call { <4 x float>, <4 x float> } @llvm.arm.mve.vld2q.v4f32.p0(ptr %samples)
  %left = extractvalue { <4 x float>, <4 x float> } %both, 0
  %right = extractvalue { <4 x float>, <4 x float> } %both, 1
  %sum = fadd <4 x float> %left, %right
  store <4 x float> %sum, ptr %mono
  %first = extractelement <4 x float> %left, i32 0
  %last = extractelement <4 x float> %sum, i32 3
  %peak = fadd float %first, %last
  ret float %peak
}
