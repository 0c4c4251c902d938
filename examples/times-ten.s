# Two ways to multiply by ten, in Intel syntax. Each region is a snippet.
#     exg-asm examples/times-ten.s | exg-run | exg-report

# LLVM-MCA-BEGIN imul
	imul	rax, rax, 10
# LLVM-MCA-END

# LLVM-MCA-BEGIN lea-and-add
	lea	rax, [rax + 4*rax]
	add	rax, rax
# LLVM-MCA-END
