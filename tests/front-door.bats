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

@test "bash completes exg's words, and leaves a program's alone" {
	complete_last() {
		bash -c '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
			_exg "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"' "$ROOT/.packaging/completion.bash" "$@"
	}
	[ "$(complete_last exg swe)" = sweep ]
	[ "$(complete_last exg ADD32rr_R)" = ADD32rr_REV ]
	[ "$(complete_last exg --fu)" = --function ]
	[[ $(complete_last exg -- exg-cl) == exg-cluster* ]]
	[ -z "$(complete_last exg -- ./program --fu)" ]
	for tool in "$(dirname "$(command -v exg)")"/*; do
		bash -c '. "$0"; complete -p "$1"' "$ROOT/.packaging/completion.bash" "${tool##*/}"
	done
}
