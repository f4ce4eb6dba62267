// AVX-512's masks, gathers and scatters, on lines that nothing has touched yet.
#include "program.inc"

function _start
  lea buffer(%rip), %rbx
  mov $0xf00, %eax
  kmovw %eax, %k1
  kxorw %k2, %k2, %k2
  vmovdqu32 (%rbx), %zmm0{%k2}
  vmovdqu32 32(%rbx), %zmm0{%k1}          // Dr=1 D1mr=1
  mov 64(%rbx), %eax                      // Dr=1
  mov (%rbx), %eax                        // Dr=1 D1mr=1
  vpcompressd %zmm0, 48(%rbx){%k1}        // Dw=1
  vmovdqu32 indexes(%rip), %zmm17         // Dr=1 D1mr=1
  vpgatherdd 4096(%rbx,%zmm17,8), %zmm3{%k1}   // Dr=4 D1mr=4
  kxnorw %k3, %k3, %k3
  vpscatterdd %zmm3, 4096(%rbx,%zmm17,8){%k3}  // Dw=16 D1mw=12
  exit 0
end _start

.data
.balign 64
indexes: .long 0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, -8
.bss
.balign 64
buffer: .zero 8192
