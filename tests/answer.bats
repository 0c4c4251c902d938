#!/usr/bin/env bats
# The answer for a program, and two runs compared, on made-up rows.

load helpers
load patience

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# made_up_run SECONDS 'FUNCTION LINE SECONDS CYCLES [KERNEL [SAMPLES [CALLER]]]'...: - is an empty
# cell, and a row without cycles is a function's.
made_up_run() {
	printf '%s\n' "${@:2}" | awk -v OFS='\t' -v all="$1" -v file="$PWD/t.c" '
		BEGIN { print "opcode", "name", "kind", "function", "source", "share", "seconds", "observed",
			"observed_spread", "kernel", "samples", "caller", "run_seconds", "run_kernel", "run_exit",
			"sample_count", "status", "reason", "value" }
		{
			for (i = 1; i <= NF; i++) if ($i == "-") $i = ""
			print "", "main@" NR, $4 == "" ? "function" : "loop", $1, file ":" $2, $3 / all, $3, $4,
				$4 == "" ? "" : $4 / 50, $5, $6, $7, all, all / 4, 0, 1000, "skipped", "control-flow: made up", ""
		}'
}

# compared: what exg says of new.tsv against old.tsv, with single blanks.
compared() {
	exg --against old.tsv new.tsv | tr -s ' '
}

@test "the summary comes first, then the hot loop's parts and its lines of source" {
	printf '%s\n' 'int x;' $'\tp[i] = 1;' >t.c
	made_up_run 2 "fill 1 1.5 20 page-faults:1 10,0.97,fill,$PWD/t.c,2,movq%20\$1%2C%20(%25rax)" \
		'write 7 0.3 - write:1 - main,/src/m.c,12' >run.tsv
	run -0 exg run.tsv
	[ "${lines[0]}" = '2 s of CPU: 75 % in the program, 25 % in the kernel' ]
	output=$(tr -s ' ' <<<"$output")
	[[ $output == *'75 % 20.0 fill, t.c:1 page faults'*'15 % write in the kernel: write (100 %); from main, m.c:12'* ]]
	[[ $output == *'Another 10 %'*'20.0 cycles an iteration (19.6 to 20.4 over the run)'*'page faults 20.0 ###'* ]]
	[[ $output == *"97 % 2 p[i] = 1; movq \$1, (%rax)" ]]
}

@test "code without lines is shown by its addresses in the file" {
	made_up_run 1 "f 1 1 4 - 7f0010,1,f,0x4010,,jne%200x4000" >run.tsv
	[[ $(exg run.tsv) == *' 0x4010   jne 0x4000' ]]
}

@test "a loop whose cause lies in its inner loop says so" {
	made_up_run 1 "inner 2 0.7 20 - 10,1,inner,$PWD/t.c,2,jne" "outer 1 0.3 900 - 10,0,inner,$PWD/t.c,2,jne" |
		sed '1s/$/\taddresses\tblocks\tsuspects/; 2s/$/\t10\t\tmispredictions,at=10,rate=1,weight=20/
			3s/$/\t8 10\t8:90:1:0:0 10:75fe:60:59:30\tmispredictions,at=10,rate=30,weight=900/' >run.tsv
	[[ $(exg run.tsv | xargs) == *'branch at t.c:2 is hard'*'outer, t.c:1 mispredictions, chiefly in its inner loop, inner, t.c:2'*'Its cycles, but not its share, include'* ]]
}

@test "many loops fit a screen, and --full shows them all" {
	for ((i = 1; i <= 30; i++)); do loops+=("f$i $i 0.1 5"); done
	made_up_run 3 "${loops[@]}" >run.tsv
	[ "$(exg run.tsv | wc -l)" -le 24 ]
	[ "$(exg --full run.tsv | grep -c 'cycles an iteration')" = 30 ]
}

@test "a long name is shown without its template arguments" {
	made_up_run 1 'std::sort<std::iterator<unsigned*,std::vector<unsigned>>>::operator<< 1 1 5' >run.tsv
	[[ $(exg run.tsv) == *'  std::sort<>::operator<<, t.c:1  '* ]]
}

@test "a flat profile is called so, and lists functions" {
	made_up_run 1 'parse 1 0.2 -' 'emit 9 0.1 -' 'hash 20 0.05 3' >run.tsv
	[[ $(exg run.tsv) == *parse*emit*'flat or recursive'*'only 5 %'* ]]
}

@test "on the page, names and source stay text" {
	echo '</td><script>alert(1)</script>' >t.c
	made_up_run 1 "sum<img> 1 1 4 - 10,1,sum<img>,$PWD/t.c,1,<b>" >run.tsv
	run -0 exg --format html run.tsv
	[[ $output == *'sum&lt;img'*'The run over time'*'&lt;script'* ]]
	[[ $output != *'<script'* && $output != *'<img'* && $output != *'<b>'* ]]
}

@test "loops pair by their order in a function though lines move, and time decides, not cycles" {
	made_up_run 3 'a 10 2 4' 'a 20 0.6 4' 'b 30 0.4 4' >old.tsv
	made_up_run 2.31 'b 45 0.8 2' 'a 30 0.61 16' 'a 20 0.4 12' 'a 20 0.1 4' 'c 50 0.4 1' >new.tsv
	run -0 compared
	[[ $output == 'The whole run: 1.3 times faster'*'2.000 0.500 4 times faster a, t.c:20'* ]]
	[[ $output == *'0.400 0.800 2 times slower b'*'0.600 0.610 no change a, t.c:30'*'0.400 new c'* ]]
	[ "$(exg --against old.tsv --format tsv new.tsv | column_of speedup | head -n 1)" = 0.50 ]
}

@test "a loop that became a call is paired with it, and the part that changed is named" {
	made_up_run 1 'copy 10 1 20 page-faults:1' >old.tsv
	made_up_run 0.1 'memcpy 300 0.1 2 - - copy,/src/t.c,10' >new.tsv
	[[ $(compared) == *'10 times faster memcpy (was copy) page faults: 1.000 s, now 0.000'* ]]
}

# crowded SHARE: the table, from a run whose core another thread used for that share.
crowded() {
	sed "1s/\$/\trun_crowded/; 2,\$s/\$/\t$1/"
}

@test "what another thread on the core can explain is no change, and is named" {
	made_up_run 1 'a 10 1 4' | crowded 0 >old.tsv
	made_up_run 1.5 'a 10 1.5 6' | crowded 0.9 >new.tsv
	[[ $(compared | xargs) == 'The whole run: no change'*'0 % of the earlier run and 90 % of this'*'core shared 90 %'* ]]
	made_up_run 0.7 'a 10 0.7 3' | crowded 0.9 >new.tsv
	[[ $(compared) == 'The whole run: 1.43 times faster'* ]]
	made_up_run 1.5 'a 10 1.5 6' | crowded 0 >new.tsv
	[[ $(compared) == 'The whole run: 1.5 times slower'* && $(compared) != *shared* ]]
}

@test "--save keeps a run for its owner alone, and --against reads it before it is replaced" {
	need_command gzip
	seq 900000 >numbers
	exg --save run.tsv -- gzip -9 -kf numbers >first 2>/dev/null
	[ "$(stat -c %a run.tsv)" = 600 ]
	exg run.tsv | diff first -
	seq 300000 >numbers
	exg --against run.tsv --save run.tsv -- gzip -9 -kf numbers 2>/dev/null | grep '^The whole run: .* faster'
	[[ $(exg run.tsv) != "$(<first)" && $(echo run.tsv*) == run.tsv ]]
}
