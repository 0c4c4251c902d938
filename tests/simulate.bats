#!/usr/bin/env bats

load helpers

@test "--simulate gives llvm-mca's cycles on real blocks" {
	need_shared blocks
	need_command jq
	CPUS='skylake-avx512 znver3' run -0 "$ROOT/tests/accuracy/mca.sh" 200
	[[ $output != *skipped* ]] || skip "$output"
	[[ $output == *'znver3: 4'?' of 4'?' blocks'* ]]
}
