#!/usr/bin/env bats
# exg, which picks a pipeline.
# shellcheck disable=SC2016 # scripts and assembly have dollar signs

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# stand_in TOOL SCRIPT: a copy of exg in ./bin will run that script for the tool.
stand_in() {
	mkdir -p bin
	cp "$(command -v exg)" bin/
	printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

@test "an instruction gets a line for each form, by mnemonic or opcode" {
	run -0 --separate-stderr exg --wait 0 imul64RR bswap
	[[ $output == *IMUL64rr*'imul r64, r64'*BSWAP32r*BSWAP64r* ]]
	run -1 exg vpermdd
	[[ ${#lines[@]} == 1 && $output == *'did you mean'* ]]
}

@test "a loop is measured and explained, also by the text that -n prints" {
	local name="it's \$(a) \`b\`"$'\n'.s
	printf '%s\n' 'imulq %rax, %rax' >"$name"
	run -0 --separate-stderr exg --wait 0 "$name"
	[[ $output == *'Measured on'*'the chain through rax'*'rax -> rax'* ]]
	run -0 --separate-stderr sh -c "$(exg -n --wait=0 "$name")"
	[[ $output == *'Measured on'*'the chain through rax'* ]]
}

@test "a program gets its arguments and standard input as they are" {
	stand_in exg-capture 'printf "[%s]" "$@" "$(cat)" >&2; exit 1'
	run -1 bin/exg --top 2 -- ./program -n '' "a'b" '$c *' <<<input
	[ "$output" = "[--top][2][--][./program][-n][][a'b][\$c *][input]" ]
}

@test "a sweep keeps its table, goes on where it stopped, and ends with what to do next" {
	stand_in exg-gen "exec '$(command -v exg-gen)' --opcode IMUL64rr --mode latency"
	run -0 bin/exg sweep 'my sweep.tsv'
	[[ $output == *"exg-fit 'my sweep.tsv' >mended.tsv"* ]]
	cp 'my sweep.tsv' first.tsv
	run -0 bin/exg sweep 'my sweep.tsv'
	[ "$(rows_where opcode IMUL64rr <first.tsv | wc -l)" = 5 ]
	cmp -n "$(wc -c <first.tsv)" first.tsv 'my sweep.tsv'
}

@test "a failure anywhere in the pipeline is the exit status" {
	run -1 exg missing.s
	[[ ${#lines[@]} == 1 && $output == *'missing.s: No such file'* ]]
	run -1 exg --wait 0 - <<<ud2
	stand_in exg-gen "'$(command -v exg-gen)' --opcode NOOP --mode throughput; exit 7"
	run -7 bin/exg --wait 0 - <<<nop
}

@test "bad usage is one line" {
	touch loop.s
	for arguments in '' '--' '--top' '--top 1 add' 'add loop.s' 'loop.s -- true' 'sweep a b' '-x'; do
		# shellcheck disable=SC2086 # several words
		run -2 exg $arguments
		[ "${#lines[@]}" = 1 ]
	done
}

@test "a signal ends every stage" {
	local status=0
	stand_in exg-run 'echo $$ >started; exec sleep 60'
	mkdir temporary
	TMPDIR=$PWD/temporary bin/exg add 2>/dev/null 3>&- &
	until [ -s started ]; do sleep 0.02; done
	kill -s TERM $!
	wait $! || status=$?
	[ "$status" = 143 ]
	run ! grep -s '^State:.[RS]' "/proc/$(<started)/status"
	rmdir temporary
}

@test "no stage outlives exg, even after SIGKILL" {
	stand_in exg-run 'trap "" TERM; echo $$ >started; exec sleep 60'
	bin/exg add 2>/dev/null 3>&- &
	until [ -s started ]; do sleep 0.02; done
	kill -s KILL $!
	timeout 10 sh -c 'while grep -qs "^State:.[RS]" "/proc/$0/status"; do sleep 0.02; done' "$(<started)"
}

@test "a program inherits the environment, the ignored signals and the open files unchanged" {
	local show='env | grep -v ^_=; grep -E "^Sig(Ign|Blk)" /proc/self/status; ls /proc/$$/fd'
	local caller=(env '--ignore-signal=PIPE,INT,HUP' 'odd-name=1' 'BASH_FUNC_f%%=() { :; }')
	"${caller[@]}" sh -c "exec >alone; $show"
	run "${caller[@]}" exg -- sh -c "exec >under; $show"
	diff alone under
}

# A loop of a fifth of a second or so, in a program that then runs the given statement.
build_spinner() {
	need_command cc
	cc -O1 -g -x c -o spinner - <<-END
		#include <signal.h>
		#include <stdio.h>
		#include <unistd.h>
		static volatile int caught;
		static void count(int number) { caught = caught * 100 + number; }
		__attribute__((noinline)) static long spin(long x) { for (int i = 0; i < 1 << 27; i++) x *= x + 1; return x; }
		int main(int argc, char **argv) { signal(SIGINT, count); signal(SIGTERM, count); long x = spin(argc); $1; return x == 7; }
	END
}

@test "the loops are shown when the program fails" {
	build_spinner 'return 3 + (x == 7)'
	run -1 --separate-stderr exg -- ./spinner
	[[ $output == *spin* ]]
}

@test "a signal reaches the program once, as itself; it cleans up, and its loops are shown" {
	build_spinner 'fclose(fopen("ready", "w")); while (!caught) usleep(1000); for (int i = 0; i < 40; i++) usleep(10000);
		fprintf(fopen("caught", "w"), "%d", caught)'
	for target in '' -; do
		rm -f ready
		env --default-signal=INT setsid exg -- ./spinner >answer 2>/dev/null 3>&- &
		until [ -e ready ]; do sleep 0.02; done
		kill -s INT -- "$target$!"
		wait $!
		[[ $(<caught) == 2 && $(<answer) == *spin* ]]
	done
}

@test "options and files are checked before the program runs" {
	echo 'int main;' >precious.c
	for options in '--wait soon' '--format xml' '--top 0' '--seconds 1' '--against missing.tsv' \
		'--against precious.c' '--save precious.c' '--save missing/run.tsv'; do
		# shellcheck disable=SC2086 # several words
		run ! exg $options -- touch ran
		[[ ${#lines[@]} == 1 && ! -e ran ]]
	done
	[ "$(<precious.c)" = 'int main;' ]
}

@test "a line that does not assemble hides no other function's loop" {
	run -1 --separate-stderr exg --wait 0 - <<<$'.type f, @function\nf: bogus\nret\n.type g, @function\ng: imul %rax, %rax\njne g\nret'
	[[ $output == *'the chain through rax'* && ${stderr-} == *bogus* ]]
}

@test "bash completes exg's words, and leaves a program's alone" {
	complete_last() {
		bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
			_exg "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"' "$ROOT/.packaging/completion.bash" "$@"
	}
	[ "$(complete_last exg swe)" = sweep ]
	[ "$(complete_last exg ADD32rr_R)" = ADD32rr_REV ]
	[ "$(complete_last exg --fun)" = --function ]
	[[ $(complete_last exg -- exg-cl) == exg-cluster* ]]
	[ -z "$(complete_last exg -- ./program --fu)" ]
	for tool in "$(dirname "$(command -v exg)")"/*; do
		bash -c '. "$0"; complete -p "$1"' "$ROOT/.packaging/completion.bash" "${tool##*/}"
	done
}
