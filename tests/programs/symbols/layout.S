// Symbols of every awkward shape. Each "at_" label is an address that a test asks about.
  .text

.macro function name, binding=globl
  .\binding \name
  .type \name, @function
\name:
.endm

function sized
at_sized: .fill 15, 1, 0x90
at_sized_last: ret
  .size sized, . - sized

function hidden_with_unwind, local
  .cfi_startproc
  .fill 8, 1, 0x90
at_hidden_with_unwind: ret
  .cfi_endproc
  .size hidden_with_unwind, . - hidden_with_unwind

function hidden_without_unwind, local
  .fill 8, 1, 0x90
at_hidden_without_unwind: ret
  .size hidden_without_unwind, . - hidden_without_unwind

function unsized_with_unwind
  .cfi_startproc
  .fill 8, 1, 0x90
at_unsized_with_unwind: ret
  .cfi_endproc
  .fill 16, 1, 0xcc

function unsized
  .fill 16, 1, 0x90

function host
  .fill 4, 1, 0x90
function guest
at_guest: .fill 4, 1, 0x90
  .size guest, . - guest
at_host_again: .fill 4, 1, 0x90
  .size host, . - host

function early
  .fill 4, 1, 0x90
function late
at_overlap: .fill 4, 1, 0x90
  .size early, . - early
  .fill 4, 1, 0x90
  .size late, . - late

function a, local
function __underscored
function public_name, weak
function public_name_too
at_aliases: ret
  .irp name, a, __underscored, public_name, public_name_too
  .size \name, 1
  .endr

  .section .note.GNU-stack, "", @progbits
