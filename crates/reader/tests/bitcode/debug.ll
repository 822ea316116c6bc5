; Debug information, assembled twice: by LLVM 22 into debug.bc, which has debug records, and by LLVM 16 into
; debug-calls.bc, which keeps the calls.
source_filename = "debug"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define i32 @outer(ptr %p) !dbg !4 {
  call void @llvm.dbg.value(metadata ptr %p, metadata !9, metadata !DIExpression()), !dbg !10
  %a = load i32, ptr %p, align 4, !dbg !10, !range !13
  %b = add i32 %a, 1, !dbg !11
  %c = mul i32 %b, %b, !dbg !11
  %d = xor i32 %c, 5
  ret i32 %d, !dbg !14
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.c", directory: "/src")
!2 = !DIFile(filename: "part.h", directory: "/include")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "outer", file: !1, line: 10, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "inner", linkageName: "_inner", file: !2, line: 2, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DISubroutineType(types: !{})
!7 = distinct !DILexicalBlock(scope: !4, file: !1, line: 11, column: 3)
!8 = !DILexicalBlockFile(scope: !7, file: !2, discriminator: 0)
!9 = !DILocalVariable(name: "p", arg: 1, scope: !4, file: !1, line: 10)
!10 = !DILocation(line: 12, column: 5, scope: !7)
!11 = !DILocation(line: 3, column: 9, scope: !5, inlinedAt: !12)
!12 = distinct !DILocation(line: 13, column: 7, scope: !4)
!13 = !{i32 0, i32 9}
!14 = !DILocation(line: 40, column: 1, scope: !8)
