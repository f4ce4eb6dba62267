// The viewer's script and style sheet, as C strings.
.macro embed name, file
  .globl \name
\name:
  .incbin "\file"
  .byte 0
.endm

  .section .rodata
  embed callscope_viewer_script, main.js
  embed callscope_viewer_style, main.css

  .section .note.GNU-stack, "", %progbits
