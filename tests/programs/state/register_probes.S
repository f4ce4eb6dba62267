// Each probe loads the whole state from `before`, passes control somehow, and fills `after`.
#include "program.inc"

// The layout of struct State in registers.c.
#define FLAGS (15 * 8)
#define RED_ZONE (16 * 8)
#define EXTENDED (32 * 8)

// The x87, SSE, AVX and AVX-512 components.
.macro extended instruction, area
  mov $0xe7, %eax
  xor %edx, %edx
  \instruction \area(%rip)
.endm

.macro each_register action
  .set .Loffset, 0
  .irp register, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  \action \register
  .set .Loffset, .Loffset + 8
  .endr
.endm

.macro load register
  mov before + .Loffset(%rip), %\register
.endm

.macro store register
  mov %\register, after + .Loffset(%rip)
.endm

// Gives back its value to a register that the transfer has to change.
.macro reload register, index
  mov before + 8 * \index(%rip), %\register
.endm

// The same for the slot that a call or push writes.
.macro reload_top_slot
  mov before + RED_ZONE + 120(%rip), %rax
  mov %rax, -8(%rsp)
  reload rax, 0
.endm

.macro probe name
function \name
  .irp register, rbx, rbp, r12, r13, r14, r15
  push %\register
  .endr
  extended xsave, callers_extended
  extended xrstor, before + EXTENDED
  pushq before + FLAGS(%rip)
  popfq
  .irp slot, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  mov before + RED_ZONE + 8 * \slot(%rip), %rax
  mov %rax, 8 * \slot - 128(%rsp)
  .endr
  each_register load
.endm

.macro end_probe name
  each_register store
  .irp slot, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  mov 8 * \slot - 128(%rsp), %rax
  mov %rax, after + RED_ZONE + 8 * \slot(%rip)
  .endr
  pushfq
  popq after + FLAGS(%rip)
  cld
  extended xsave, after + EXTENDED
  extended xrstor, callers_extended
  .irp register, r15, r14, r13, r12, rbp, rbx
  pop %\register
  .endr
  ret
end \name
  .pushsection .data
  .quad \name
  .popsection
.endm

.data
leaf_pointer: .quad leaf
.globl probes
probes:

probe across_branches
  jo 1f
  jmp 2f
1:
  jnc 2f
  nop
2:
end_probe across_branches

probe across_indirect_jump
  lea 1f(%rip), %r11
  jmp *%r11
1:
  reload r11, 10
end_probe across_indirect_jump

probe across_call
  call leaf
  reload_top_slot
end_probe across_call

probe across_indirect_call
  call *leaf_pointer(%rip)
  reload_top_slot
end_probe across_indirect_call

probe across_tail_calls
  call jumps_directly
  reload_top_slot
end_probe across_tail_calls

probe across_pushed_return
  lea 1f(%rip), %rax
  push %rax
  ret
1:
  reload_top_slot
end_probe across_pushed_return

probe across_rep
  mov $0, %ecx
  repe cmpsb
  lea leaf_pointer(%rip), %rsi
  mov $1, %ecx
  rep lodsb
  reload rax, 0
  reload rcx, 1
  reload rsi, 5
end_probe across_rep

probe across_system_calls
  mov $39, %eax  // getpid
  syscall
  mov $12, %eax  // brk, which a translator has to handle.
  mov $0, %edi
  syscall
  reload rax, 0
  reload rcx, 1
  reload rdi, 6
  reload r11, 10
end_probe across_system_calls

.data
.quad 0

function leaf
  ret
end leaf

function jumps_indirectly
  jmp *leaf_pointer(%rip)
end jumps_indirectly

function jumps_directly
  jmp jumps_indirectly
end jumps_directly

.bss
.balign 64
callers_extended: .skip 4096
