; A byte hash. Two-address instructions tie a source to the result, and bytes are subregisters.
target triple = "x86_64-linux-gnu"

define i64 @hash(ptr %text, i64 %length, i32 %seed) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %state = phi i32 [ %seed, %entry ], [ %mixed, %loop ]
  %at = getelementptr i8, ptr %text, i64 %i
  %byte = load i8, ptr %at
  %word = zext i8 %byte to i32
  %count = and i32 %word, 31
  %shifted = shl i32 %state, %count
  %sum = add i32 %shifted, %word
  %mixed = xor i32 %sum, %state
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %length
  br i1 %done, label %exit, label %loop
exit:
  %result = zext i32 %mixed to i64
  ret i64 %result
}
