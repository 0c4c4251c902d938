#!/usr/bin/env bats
# exg-cluster on typed tables.

load helpers

# table HEADER ROW...: commas become tabs.
table() {
	printf '%s\n' "$@" | tr , '\t'
}

# labels COLUMN OPTION...: that column of the clustered stdin, on one line.
labels() {
	exg-cluster "${@:2}" | column_of "$1" | xargs
}

@test "DBSCAN chains what naive clustering keeps apart" {
	rows=$(table opcode,value A,0.5 B,1.0 C,1.5 D,2.0)
	[ "$(labels cluster -e 0.5 <<<"$rows")" = "0 0 0 0" ]
	[ "$(labels cluster_order -e 0.5 <<<"$rows")" = "1 0 2 3" ]
	[ "$(labels cluster -e 0.49 <<<"$rows")" = "noise noise noise noise" ]
	[ "$(labels cluster -e 0.5 --algorithm naive <<<"$rows")" = "0 1 2 3" ]
}

@test "rows keep their order and columns, and clustering again replaces the labels" {
	run -0 exg-cluster -n 1 < <(table Mine,value 'a\tb,2' c,1 | exg-cluster)
	[ "$output" = "$(table Mine,value,cluster,unstable,cluster_order 'a\tb,2,0,0,0' c,1,1,0,0)" ]
}

@test "an opcode and config in several clusters moves to an unstable one" {
	rows=$(table opcode,config,value A,x,1 B,x,1 a,x,5 B,y,5)
	[ "$(labels cluster -n 1 <<<"$rows")" = "2 0 2 1" ]
	[ "$(labels unstable -n 1 <<<"$rows")" = "1 0 1 0" ]
	[ "$(labels cluster -n 1 --no-stabilize <<<"$rows")" = "0 0 1 1" ]
}

@test "naive clusters go by class and operands, and are unstable when points are apart" {
	rows=$(table opcode,sched_class,src,value A,X,src1,1 A,X,src1,1.1 A,Y,src1,1 A,X,src2,1 A,X,src2,1.11)
	[ "$(labels cluster --algorithm naive <<<"$rows")" = "0 0 1 2 2" ]
	[ "$(labels unstable --algorithm naive <<<"$rows")" = "0 0 0 1 1" ]
}

@test "CPUs, triples and modes are never mixed" {
	rows=$(table cpu,triple,mode,value a,t,latency,1 b,t,latency,1 a,u,latency,1 a,t,uops,1 A,t,LATENCY,1)
	[ "$(labels cluster -n 1 <<<"$rows")" = "0 1 2 3 0" ]
}

@test "a port that a row does not list counts as zero" {
	[ "$(table value,ports '1,P0=1' '1,P1=0.01 P0=1' '1,P1=1' '1,' | labels cluster -n 1)" = "0 0 1 2" ]
}

@test "--merge-modes takes an opcode's largest exact latency, and labels all its rows" {
	rows=$(table opcode,mode,bound,value \
		A,latency,exact,1 A,latency,exact,3 A,latency,upper,9 A,throughput,exact,1 \
		B,latency,exact,3 B,throughput,exact,1 \
		C,latency,exact,3 C,throughput,exact,2 \
		D,throughput,exact,1)
	[ "$(labels cluster -n 1 --merge-modes <<<"$rows")" = "0 0 0 0 0 0 1 1 2" ]
	[ "$(labels cluster -n 2 --merge-modes <<<"$rows")" = "0 0 0 0 0 0 noise noise noise" ]
}

@test "--filter keeps one form" {
	rows=$(table opcode,form,value A,reg,1 B,MEM,1)
	[ "$(labels opcode --filter reg-only <<<"$rows")" = A ]
	[ "$(labels opcode --filter mem-only <<<"$rows")" = B ]
	run -1 exg-cluster --filter mem-only < <(table value 1)
	[[ $output == *'needs the form column'* ]]
}

@test "--columns clusters any table" {
	rows=$'Towns\n\ntown;X;y\na;0,0;0\nb;0,3;0,4\nc;0,3;1\n'
	[ "$(labels cluster --columns x,Y -e 0.5 -n 1 <<<"$rows")" = "0 0 1" ]
	run -1 exg-cluster --columns x,towns <<<$'town\tx\na\t1'
	[[ $output == *"no column 'towns'; did you mean town"* ]]
}

@test "NaN, infinite and empty values are labelled error, with a warning" {
	run -0 --separate-stderr exg-cluster -n 1 < <(table status,value ok,1 ok,NaN ok,-inf ok, skipped, error,1 noisy,1)
	[ "$(column_of cluster <<<"$output" | xargs)" = "0 error error error error error 0" ]
	[[ ${stderr-} == 'exg-cluster: stdin:3: value is NaN; this row and 2 more'* ]]
}

@test "bad input exits 1 and names its line and cause" {
	run -1 exg-cluster < <(table value 1 '2 cycles')
	[[ $output == "exg-cluster: stdin:3: value is '2 cycles', which is not a number"* ]]
	run -1 exg-cluster < <(table opcode,hex A,90)
	[[ $output == *'pipe it through exg-run' ]]
	run -1 exg-cluster < <(table opcode,mode,value A,latncy,1)
	[[ $output == *"stdin:2: unknown mode 'latncy'; did you mean latency"* ]]
	run -1 exg-cluster </dev/null
	[ "$output" = 'exg-cluster: stdin: the input is empty' ]
	run -1 exg-cluster "$BATS_TEST_TMPDIR"
	[[ $output == *'Is a directory' ]]
	run -1 exg-cluster < <(echo $'value\tports' && seq -f $'1\tP%g=1' 300)
	[[ $output == *'stdin:257: more dimensions than the limit of 256'* ]]
}

@test "bad options exit 2" {
	for options in '-e -1' '-e nan' '-n 1.5' '--algorithm kmeans' '--columns a,a' '--merge-modes --columns a'; do
		# shellcheck disable=SC2086
		run -2 exg-cluster $options </dev/null
	done
}

@test "exg-cluster has no LLVM in it" {
	run -0 grep -q -e libLLVM -e ADD32rr_REV "$(command -v exg-yaml)"
	run -1 grep -q -e libLLVM -e ADD32rr_REV "$(command -v exg-cluster)"
}

@test "other code under one label is no repeat, but other bytes for a generated opcode are" {
	rows() {
		printf '%s\t%s\t%s\t%s\n' opcode name hex value ADD32rr "$1" 01c8 1 ADD32rr "$1" 01c0 3
	}
	for algorithm in dbscan naive; do
		[ "$(rows .L3 | exg-cluster -n 1 --algorithm $algorithm | column_of unstable | xargs)" = '0 0' ]
		[ "$(rows '' | exg-cluster -n 1 --algorithm $algorithm | column_of unstable | xargs)" = '1 1' ]
	done
}
