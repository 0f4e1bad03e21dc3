; Swaps the red and blue of 16 pixels at a time, and brightens the green.
; After coalescing, the three channels are lanes of one register tuple.
; FLAGS: -enable-subreg-liveness
target triple = "aarch64-linux-gnu"

define void @swap_channels(ptr %pixels, ptr %end, <16 x i8> %boost) nounwind {
entry:
  br label %loop
loop:
  %p = phi ptr [ %pixels, %entry ], [ %next, %loop ]
  %rgb = call { <16 x i8>, <16 x i8>, <16 x i8> } @llvm.aarch64.neon.ld3(ptr %p)
  %r = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %rgb, 0
  %g = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %rgb, 1
  %b = extractvalue { <16 x i8>, <16 x i8>, <16 x i8> } %rgb, 2
  %bright = call <16 x i8> @llvm.uadd.sat(<16 x i8> %g, <16 x i8> %boost)
  call void @llvm.aarch64.neon.st3(<16 x i8> %b, <16 x i8> %bright, <16 x i8> %r, ptr %p)
  %next = getelementptr i8, ptr %p, i64 48
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
