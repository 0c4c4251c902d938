#!/usr/bin/env bats
# exg-asm on ELF files, and on what objdump and gdb show of them.
# shellcheck disable=SC2016,SC2154

load helpers
load asm

setup_file() {
	command -v gcc >/dev/null || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cat >k.c <<-'END'
		void abort(void); double sin(double);
		static const unsigned table[256] = {0x11111111, 0x22222222};
		void scale(long n, float *a) { /* a comment that
			goes on */ for (long i = 0; i < n; i++) a[i] = a[i] * 2.5f; }
		unsigned crc(const unsigned char *p, long n, unsigned c) {
			while (n--) c = table[(c ^ *p++) & 255] ^ c >> 8;
			return c;
		}
		__attribute__((noinline)) long square(long x) { if (x == 12345) abort(); return x * x; }
		long calls(long n, long s) { while (n--) s = square(s); return s; }
		void sines(long n, double *a) { while (n--) a[n] = sin(a[n]); }
		int main(void) { return 0; }
	END
	gcc -O1 -g -fPIC -c k.c
	gcc -shared k.o -o k.so
	gcc -O1 -fno-pie -no-pie k.c -o fixed -lm
}

setup() {
	need_command gcc
	cd "$BATS_FILE_TMPDIR" || return
}

# of COLUMN ARGUMENT...: that column of exg-asm's rows, joined by spaces.
of() {
	exg-asm "${@:2}" 2>/dev/null | column_of "$1" | paste -sd' '
}

@test "an object, a library and a program give their loops, each with its function" {
	for file in k.o k.so fixed; do
		[ "$(of function $file)" = 'scale crc calls sines' ]
		[ "$(of status $file)" = 'ok ok ok error' ]
	done
	[[ $(of name k.o) == 'scale+0x'*' crc+0x'* ]]
	[ "$(of hex <k.o)" = "$(of hex k.o)" ]
	[ "$(gcc -O1 -fPIC -S -o - k.c | of function)" = 'scale crc calls sines' ]
	[ "$(gcc -O1 -fPIC -S -o - k.c | of hex --function scale)" = "$(of hex --function scale k.o)" ]
}

@test "constants and tables come from the file, however it is linked" {
	for file in k.o k.so fixed; do
		[[ $(of regs --function scale $file) == *=40200000* ]]
		[[ $(of memory --function crc $file) == *:111111112222222200* ]]
	done
	address=$(of memory --function crc k.so | cut -d: -f1)
	[[ $(of regs --function crc k.so) == *=$address* ]]
}

@test "a call runs the function of the same file, through the PLT too; another is named" {
	for file in k.o k.so fixed; do
		[[ $(of asm --function calls $file) == *'callq square'*imulq*retq* ]]
		[[ $(of reason --function sines $file) == "control-flow: $file: sines+0x"*"'callq sin'"* ]]
	done
}

@test "a call through the GOT runs the function of the same file too" {
	gcc -O1 -fPIC -fno-plt -S k.c -o "$BATS_TEST_TMPDIR/got.s"
	cd "$BATS_TEST_TMPDIR"
	gcc -c got.s
	gcc -shared got.o -o got.so
	gcc -pie -Wl,--no-relax got.o -o got -lm
	for file in got.s got.o got.so got; do
		[[ $(of insts --function calls $file) == *CALL64pcrel32*IMUL64rr*RET64* ]]
		[ "$(of status --function sines $file)" = error ]
	done
}

@test "objdump's arrows for jumps change nothing, and a refused call is quoted with its callee" {
	need_command objdump
	[ "$(objdump -d --visualize-jumps fixed | of hex)" = "$(objdump -d fixed | of hex)" ]
	[[ $(objdump -d fixed | of reason) == *"<sin@plt>' calls outside code"* ]]
}

@test "a stripped file's loops go by their addresses" {
	need_command strip
	strip fixed -o "$BATS_TEST_TMPDIR/bare"
	[ "$(of hex "$BATS_TEST_TMPDIR/bare")" = "$(of hex fixed)" ]
	[[ $(of name "$BATS_TEST_TMPDIR/bare") == bare+0x40* ]]
}

@test "--function picks functions, with a loop or without, and names a mistyped one" {
	[ "$(of function --function crc --function scale k.o)" = 'scale crc' ]
	[ "$(of name --function main k.o)" = main ]
	run -1 exg-asm --function scael k.o
	[ "$output" = "exg-asm: k.o: no function is named 'scael'; did you mean scale?" ]
	run -2 exg-asm --function f --hex
}

@test "a mangled function is known by the name in its source" {
	while read -r symbol name wanted; do
		[ "$(lines_of "\"$symbol\": nop" ret | of function --function "$wanted")" = "$name" ]
	done <<-'END'
		_Z3dotPKfS0_m dot _Z3dotPKfS0_m
		_Z3dotPKfS0_m.constprop.0 dot dot
		_ZN2ns3sumIfEET_PKS1_ ns::sum<float> sum
		_ZNK3VecclEi Vec::operator() Vec::operator()
		_ZN4demo3fir17h0123456789abcdefE demo::fir fir
		_RNvCs1234_4demo3fir demo::fir demo::fir
	END
}

@test "--blocks gives every basic block, without its branch or padding" {
	text=('f: testl %edi, %edi' 'je .L2' 'incl %eax' '.L2: addl %eax, %eax' 'call g' 'negl %eax' ret '.p2align 4'
		'g: notl %eax' ret)
	[ "$(lines_of "${text[@]}" | of hex --blocks)" = '85ff ffc0 01c0 f7d8 f7d0' ]
	lines_of '.globl f, g' "${text[@]}" | gcc -c -x assembler - -o "$BATS_TEST_TMPDIR/b.o"
	[ "$(of name --blocks "$BATS_TEST_TMPDIR/b.o")" = 'f+0x0 f+0x4 f+0x6 f+0xd g+0x0' ]
	[ "$(exg-asm --blocks fixed | column_of status | sort -u)" = ok ]
}

@test "IACA's markers pick the code in an object too" {
	lines_of 'f: 1: decl %eax' 'jnz 1b' 'movl $111, %ebx' '.byte 100, 103, 144' 'imull %eax, %eax' \
		'movl $222, %ebx' '.byte 100, 103, 144' ret | gcc -c -x assembler - -o "$BATS_TEST_TMPDIR/m.o"
	[ "$(of hex "$BATS_TEST_TMPDIR/m.o")" = 0fafc0 ]
}

@test "a truncated, foreign or empty file gets a message" {
	cd "$BATS_TEST_TMPDIR"
	object=$BATS_FILE_TMPDIR/k.o
	for size in 4 40 1000; do
		head -c $size "$object" >cut.o
		run -1 exg-asm cut.o
		[[ $output == 'exg-asm: cut.o: this ELF file is truncated or damaged'* ]]
	done
	{ head -c 18 "$object" && printf '\267' && tail -c +20 "$object"; } >arm.o
	run -1 exg-asm arm.o
	[[ $output == *'another machine than x86-64' ]]
	run -1 exg-asm < <(printf '!<arch>\n')
	[[ $output == *archive*'ar x' ]]
	run -1 exg-asm < <(printf '\211PNG\0\0\0')
	[[ $output == *'neither assembly nor an ELF object' ]]
	gcc -c -x assembler /dev/null -o none.o
	run -1 exg-asm none.o
	[[ $output == *'no machine code'* ]]
}

@test "objdump's lines give the same loops with source, line numbers or no addresses" {
	need_command objdump
	wanted=$(objdump -d k.so | of sizes)
	[ "$(objdump -d k.so | of function)" = 'scale crc calls sines' ]
	for flags in -dS -dl '-d --no-addresses' '-dSl --no-addresses'; do
		# shellcheck disable=SC2086
		[ "$(objdump $flags k.so | of sizes)" = "$wanted" ]
	done
	[ "$(objdump -dS -M intel --no-show-raw-insn k.o | of hex --function crc)" = "$(of hex --function crc k.o)" ]
	run -1 exg-asm < <(objdump -d --no-addresses --no-show-raw-insn k.o)
	[[ $output == *'this branch shows no address'* ]]
}

@test "gdb's disassemble /s is read, and /m is refused where it reorders" {
	text=('Dump of assembler code for function sum(int*):' k.c: $'3\t  /* the sum,' $'12\t  for (;;) s += *p;'
		$'   0x0000000000001129 <+0>:\tadd    (%rdi),%eax' $'13\t}'
		$'=> 0x000000000000112b <+2>:\tjne    0x1129 <_Z3sumPi>' $'   0x000000000000112d <+4>:\tret')
	[ "$(cells hex "${text[@]}" 'End of assembler dump.')" = 0307 ]
	[ "$(cells function "${text[@]}")" = sum ]
	refused 9 'not /m' "${text[@]}" $'   0x0000000000001125 <+0>:\tnop'
}

pointer_table() {
	cat >names.c <<-'END'
		static const char *const names[] = {"alpha", "beta", "gamma", "delta"};
		long walk(long n, long s) { while (n--) s = s * 3 + names[s & 3][0]; return s; }
		int main(void) { return 0; }
	END
}

@test "pointers that RELR packs are made valid, as those of RELA are" {
	pointer_table
	gcc -O1 -pie -fPIE names.c -Wl,-z,pack-relative-relocs -o packed
	readelf -S packed | grep -q RELR || skip "this linker has no RELR"
	# Four pointers into exg's data area, which lies at 0x20000000.
	[[ $(of memory --function walk packed) =~ :(......2000000000){4} ]]
}

@test "an object with CREL gives the rows of one with RELA" {
	need_command llvm-mc-22
	pointer_table
	gcc -O1 -S names.c
	llvm-mc-22 -filetype=obj names.s -o plain.o
	llvm-mc-22 -filetype=obj --crel names.s -o compact.o
	[ -n "$(of memory plain.o)" ]
	[ "$(exg-asm compact.o)" = "$(exg-asm plain.o)" ]
}

@test "a stripped file takes its names from its own debug file, and else says that it is stripped" {
	mkdir -p apart/.debug
	objcopy --only-keep-debug fixed apart/.debug/fixed.debug
	objcopy --strip-all --add-gnu-debuglink=apart/.debug/fixed.debug fixed apart/fixed
	[ "$(of name --function crc apart/fixed)" = "$(of name --function crc fixed)" ]
	[[ $(of name --function crc apart/fixed) == crc+0x* ]]

	run -1 exg-asm apart/.debug/fixed.debug
	[[ $output == *"a separate debug file"* ]]
	objcopy --only-keep-debug k.so apart/.debug/fixed.debug
	run -1 exg-asm --function crc apart/fixed
	[[ $output == *"the file is stripped"* ]]
}

@test "the C library's debug file is found by its build id" {
	libc=$(gcc -print-file-name=libc.so.6)
	id=$(readelf -n "$libc" | awk '/Build ID/ { print $3 }')
	[ -e "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ] || skip "libc has no debug file"
	[[ $(of function --function _int_malloc "$libc") == _int_malloc* ]]
}

@test "what is not machine code is named for what it is, in one message" {
	refused() {
		run -1 --separate-stderr exg-asm "$1"
		[[ $stderr == "exg-asm: $1: "*"$2"* && ${#stderr_lines[@]} -eq 1 ]]
	}
	refused k.c "source code"
	printf '#!/bin/sh\nls /*\n' >script
	refused script "a script"
	printf '%s\n' '00401000 | imul | rax,rax' '00401004 | dec | rcx' >unknown.txt
	refused unknown.txt "objdump -d"
	gcc -O1 -flto -c k.c -o lto.o
	refused lto.o -flto
	need_command clang
	clang -O1 -flto -c k.c -o bitcode.o
	refused bitcode.o -flto
	clang -O1 -S -emit-llvm k.c -o k.ll
	refused k.ll "LLVM IR"
}

@test "a file past the size limit is refused without being read" {
	cp fixed huge
	truncate -s 2G huge
	run -1 bash -c 'ulimit -v 500000; exg-asm huge'
	[[ $output == *"past the limit of 1024 MiB"* ]]
	rm huge
}

@test "a bad line in one function hides no other function's loop, and each is reported" {
	gcc -O1 -S k.c
	for bad in frobnicate 'scale:' '.long here-there' '.org 1' 'jrcxz 9f; .fill 300; 9:'; do
		sed "/^\(square\|main\):/a $bad" k.s >bad.s
		run -1 --separate-stderr exg-asm bad.s
		[ "$(rows_where status ok <<<"$output" | column_of function | head -2 | xargs)" = "scale crc" ]
		[ "$(grep -cF "'$bad'" <<<"$stderr")" -eq 2 ]
	done
}
