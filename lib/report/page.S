/* page.S: the style sheet and the script of the HTML report, as C strings. */
.macro text_file name, path
	.globl \name
\name:	.incbin "\path"
	.byte 0
.endm

	.section .rodata
	text_file exg_page_style, lib/report/page.css
	text_file exg_page_script, lib/report/page.js

	.section .note.GNU-stack, "", @progbits
