; A loop with a call, across which more values are live than the call preserves registers for.
target triple = "x86_64-unknown-linux-gnu"

declare i32 @next(i32)

define i64 @mix(ptr %values, ptr %end, i64 %a, i64 %b, i64 %c, i64 %d) nounwind {
entry:
  br label %loop

loop:
  %p = phi ptr [ %values, %entry ], [ %p.next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %total.next, %loop ]
  %value = load i32, ptr %p
  %result = call i32 @next(i32 %value)
  %wide = sext i32 %result to i64
  %scaled = mul i64 %wide, %a
  %carried = mul i64 %total, %b
  %sum = add i64 %scaled, %carried
  %flipped = xor i64 %sum, %c
  %total.next = sub i64 %d, %flipped
  %p.next = getelementptr i32, ptr %p, i64 1
  %done = icmp eq ptr %p.next, %end
  br i1 %done, label %exit, label %loop

exit:
  ret i64 %total.next
}

define i64 @first(ptr %values) nounwind {
  %value = load i32, ptr %values
  %wide = sext i32 %value to i64
  ret i64 %wide
}
