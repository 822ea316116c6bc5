; The source of seven.bc: llvm-as < seven.ll > seven.bc

source_filename = "seven.ll"
target triple = "nvptx64-nvidia-cuda"

define i32 @seven() {
  ret i32 7
}
