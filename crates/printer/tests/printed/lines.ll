define void @outer(ptr %0) !dbg !0 {
  store i8 0, ptr %0, align 1, !dbg !1
  call void @outer(ptr %0), !dbg !2
  br label %2

2:
  br label %2, !llvm.loop !3
}

!llvm.dbg.cu = !{!4}
!llvm.module.flags = !{!5}

!0 = distinct !DISubprogram(name: "outer", linkageName: "_Z5outer", file: !6, line: 3, type: !7, spFlags: DISPFlagDefinition, unit: !4)
!1 = !DILocation(line: 20, column: 1, scope: !8, inlinedAt: !2)
!2 = !DILocation(line: 4, column: 9, scope: !0)
!3 = distinct !{!3, !2}
!4 = distinct !DICompileUnit(language: DW_LANG_C, file: !6, emissionKind: LineTablesOnly)
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !DIFile(filename: "a.cu", directory: "/src")
!7 = !DISubroutineType(types: !{})
!8 = !DILexicalBlockFile(discriminator: 0, scope: !9, file: !10)
!9 = distinct !DISubprogram(name: "inner", file: !6, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !4)
!10 = !DIFile(filename: "b.h", directory: "/src")
