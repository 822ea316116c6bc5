; Line tables for either vendor. Each store goes to data[at[N]] for its own N, so a test chooses the one that faults.
; `cargo xtask check-lines` reads this module too.

@cell = internal addrspace(3) global i32 undef

define internal void @put(ptr %data, i32 %index) alwaysinline !dbg !11 {
  %slot = getelementptr i32, ptr %data, i32 %index, !dbg !DILocation(line: 21, column: 3, scope: !11)
  store volatile i32 1, ptr %slot, !dbg !DILocation(line: 22, column: 5, scope: !11)
  ret void, !dbg !DILocation(line: 23, column: 1, scope: !11)
}

define internal void @put_next(ptr %data, ptr %at) alwaysinline !dbg !12 {
  %index = load i32, ptr %at, !dbg !DILocation(line: 31, column: 9, scope: !12)
  call void @put(ptr %data, i32 %index), !dbg !DILocation(line: 32, column: 7, scope: !12)
  ret void, !dbg !DILocation(line: 33, column: 1, scope: !12)
}

define void @called(ptr %data, ptr %at) noinline section ".text.called" !dbg !13 {
  call void @put_next(ptr %data, ptr %at), !dbg !DILocation(line: 41, column: 2, scope: !13)
  ret void, !dbg !DILocation(line: 42, column: 1, scope: !13)
}

define internal void @undescribed(ptr %data, ptr %at) alwaysinline !dbg !15 {
  %index = load i32, ptr %at, !dbg !DILocation(line: 61, scope: !15)
  %slot = getelementptr i32, ptr %data, i32 %index, !dbg !DILocation(line: 62, scope: !15)
  store volatile i32 2, ptr %slot, !dbg !DILocation(line: 63, scope: !15)
  ret void
}

define ptx_kernel void @kernel(ptr inreg %data, ptr inreg %at) !dbg !10 {
  %index.0 = load i32, ptr %at, !dbg !DILocation(line: 2, column: 8, scope: !10)
  %slot.0 = getelementptr i32, ptr %data, i32 %index.0, !dbg !DILocation(line: 2, column: 4, scope: !10)
  store volatile i32 3, ptr %slot.0, !dbg !DILocation(line: 3, column: 4, scope: !10)

  ; The same two frames, under different calls.
  %at.1 = getelementptr i32, ptr %at, i32 1
  call void @put_next(ptr %data, ptr %at.1), !dbg !DILocation(line: 4, column: 6, scope: !10)
  %at.2 = getelementptr i32, ptr %at, i32 2
  call void @put_next(ptr %data, ptr %at.2), !dbg !DILocation(line: 5, scope: !10)

  %at.3 = getelementptr i32, ptr %at, i32 3
  call void @called(ptr %data, ptr %at.3), !dbg !DILocation(line: 6, column: 6, scope: !10)
  %at.4 = getelementptr i32, ptr %at, i32 4
  call void @bare(ptr %data, ptr %at.4), !dbg !DILocation(line: 7, column: 6, scope: !10)
  %at.5 = getelementptr i32, ptr %at, i32 5
  call void @undescribed(ptr %data, ptr %at.5), !dbg !DILocation(line: 8, column: 6, scope: !10)

  ; The front end has inlined a recursion: twice deep, and then once.
  %at.6 = getelementptr i32, ptr %at, i32 6
  %index.6 = load i32, ptr %at.6
  %at.7 = getelementptr i32, ptr %at, i32 7
  %index.7 = load i32, ptr %at.7
  %slot.6 = getelementptr i32, ptr %data, i32 %index.6
  %slot.7 = getelementptr i32, ptr %data, i32 %index.7
  store volatile i32 4, ptr %slot.6, !dbg !DILocation(line: 52, column: 1, scope: !14, inlinedAt: !22)
  store volatile i32 5, ptr %slot.7, !dbg !DILocation(line: 53, column: 1, scope: !14, inlinedAt: !21)

  %at.8 = getelementptr i32, ptr %at, i32 8
  %index.8 = load i32, ptr %at.8
  %slot.8 = getelementptr i32, ptr %data, i32 %index.8
  store volatile i32 6, ptr %slot.8, !dbg !DILocation(line: 0, scope: !10)

  %at.9 = getelementptr i32, ptr %at, i32 9
  %index.9 = load i32, ptr %at.9
  %slot.9 = getelementptr i32, ptr %data, i32 %index.9
  store volatile i32 7, ptr %slot.9, !dbg !DILocation(line: 70, column: 2, scope: !16)

  %count = load i32, ptr addrspace(3) @cell, !dbg !DILocation(line: 11, column: 5, scope: !10)
  %more = add i32 %count, 1, !dbg !DILocation(line: 11, column: 5, scope: !10)
  store i32 %more, ptr addrspace(3) @cell, !dbg !DILocation(line: 11, column: 5, scope: !10)
  ret void, !dbg !DILocation(line: 12, column: 1, scope: !10)
}

define void @bare(ptr %data, ptr %at) noinline {
  %index = load i32, ptr %at
  %slot = getelementptr i32, ptr %data, i32 %index
  store volatile i32 8, ptr %slot
  ret void
}

!llvm.dbg.cu = !{!0, !1}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !3, emissionKind: FullDebug)
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !3, emissionKind: NoDebug)
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIFile(filename: "main.cu", directory: "/src/")
!4 = !DIFile(filename: "/include/put.h", directory: "/src")
!5 = !DIFile(filename: "odd.h", directory: "/\22\C3\A9\5C }")
!6 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "kernel", file: !3, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "put", linkageName: "_Z3putPii", file: !4, line: 20, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!12 = distinct !DISubprogram(name: "put_next", file: !4, line: 30, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!13 = distinct !DISubprogram(name: "called", file: !3, line: 40, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!14 = distinct !DISubprogram(name: "recursive", file: !3, line: 50, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!15 = distinct !DISubprogram(name: "undescribed", file: !3, line: 60, type: !6, spFlags: DISPFlagDefinition, unit: !1)
!16 = !DILexicalBlockFile(scope: !10, file: !5, discriminator: 0)
!20 = distinct !DILocation(line: 9, column: 6, scope: !10)
!21 = distinct !DILocation(line: 51, column: 3, scope: !14, inlinedAt: !20)
!22 = distinct !DILocation(line: 51, column: 3, scope: !14, inlinedAt: !21)
