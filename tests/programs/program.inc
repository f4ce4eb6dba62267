// What the assembly programs share. tests/harness/annotations.py explains the counts in them.

.macro function name
  .text
  .globl \name
  .type \name, @function
\name:
  .cfi_startproc
.endm

.macro end name
  .cfi_endproc
  .size \name, . - \name
.endm

// Three instructions.
.macro exit status
  mov $231, %eax
  mov $\status, %edi
  syscall
.endm

.section .note.GNU-stack, "", @progbits
