# Annotations set registers and memory up: every word of the page holds the page's own address.
#     exg-asm examples/pointer-chase.s | exg-run | exg-report

# LLVM-EXEGESIS-MEM-DEF ring 4096 0000000050000000
# LLVM-EXEGESIS-MEM-MAP ring 0x50000000
# LLVM-EXEGESIS-DEFREG RAX 0x50000000
	movq	(%rax), %rax
