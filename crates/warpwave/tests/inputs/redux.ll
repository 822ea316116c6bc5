; Needs sm_80. The source of redux.bc: llvm-as < redux.ll > redux.bc

define i32 @total(i32 %x) alwaysinline !dbg !3 {
  %sum = call i32 @llvm.nvvm.redux.sync.add(i32 %x, i32 -1), !dbg !4
  ret i32 %sum
}

define i32 @twice(i32 %x) !dbg !5 {
  %sum = call i32 @total(i32 %x), !dbg !6
  %double = shl i32 %sum, 1
  ret i32 %double
}

declare i32 @llvm.nvvm.redux.sync.add(i32, i32)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "sum.cu", directory: "")
!3 = distinct !DISubprogram(name: "total", file: !2, line: 10, type: !7, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 11, column: 5, scope: !3)
!5 = distinct !DISubprogram(name: "twice", file: !2, line: 20, type: !7, spFlags: DISPFlagDefinition, unit: !1)
!6 = !DILocation(line: 21, column: 9, scope: !5)
!7 = !DISubroutineType(types: !{})
