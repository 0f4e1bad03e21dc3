; Updates two of a vector's four elements. Every element and each half of an address is a lane.
target triple = "amdgcn-amd-amdhsa"

define void @premultiply(ptr addrspace(1) %pixel, float %gain) nounwind "target-cpu"="gfx900" {
  %rgba = load volatile <4 x float>, ptr addrspace(1) %pixel
  %r = extractelement <4 x float> %rgba, i32 0
  %b = extractelement <4 x float> %rgba, i32 2
  %a = extractelement <4 x float> %rgba, i32 3
  %scale = fmul float %a, %gain
  %red = fmul float %r, %scale
  %blue = fmul float %b, %scale
  %with.red = insertelement <4 x float> %rgba, float %red, i32 0
  %with.blue = insertelement <4 x float> %with.red, float %blue, i32 2
  store volatile <4 x float> %with.blue, ptr addrspace(1) %pixel
  ret void
}
