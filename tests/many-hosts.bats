#!/usr/bin/env bats
# examples/many-hosts.sh, with real GNU parallel and sshd.

load helpers
load patience

# Two names for a private sshd on loopback. The second one's exg-run renames its CPU.
setup() {
	need_command parallel
	need_command ssh
	sshd=$(PATH=$PATH:/usr/sbin command -v sshd) || skip "sshd is not installed"
	[[ $(getent passwd "$EUID") == */*sh ]] || skip "this user has no login shell"
	pam=no
	if ((EUID == 0)); then
		mkdir -p /run/sshd || skip "sshd has no /run/sshd"
		pam=yes # without it, an account with a locked password cannot log in
	fi
	cd "$BATS_TEST_TMPDIR" || return
	ssh-keygen -q -t ed25519 -N '' -f host_key
	ssh-keygen -q -t ed25519 -N '' -f user_key
	for _ in 1 2 3 4 5; do
		port=$((20000 + RANDOM % 10000))
		start_sshd && break
	done
	[ -s sshd.pid ]
	echo "[127.0.0.1]:$port $(<host_key.pub)" >known_hosts
	cat >ssh_config <<END
Host second
	SetEnv PRETEND_CPU=btver2
Host broken
	User nobody-at-all
Host *
	HostName 127.0.0.1
	Port $port
	IdentityFile $PWD/user_key
	UserKnownHostsFile $PWD/known_hosts
	BatchMode yes
END
	cat >exg-run-there <<END
#!/bin/bash
'$(command -v exg-run)' --mode latency | awk -F'\t' -v OFS='\t' -v cpu="\$PRETEND_CPU" '
	NR == 1 { for (i = 1; i <= NF; i++) if (\$i == "cpu") at = i }
	NR > 1 && cpu { \$at = cpu } 1'
END
	exg-gen --opcode ADD32rr --mode latency | exg-asm >'my snippets.tsv'
	export SSH="ssh -F $PWD/ssh_config" EXG_RUN="bash $PWD/exg-run-there" PARALLEL_HOME=$PWD
}

start_sshd() {
	"$sshd" -f /dev/null -E "$PWD/sshd.log" -h "$PWD/host_key" -o "ListenAddress=127.0.0.1:$port" \
		-o "PidFile=$PWD/sshd.pid" -o "AuthorizedKeysFile=$PWD/user_key.pub" -o StrictModes=no \
		-o PasswordAuthentication=no -o KbdInteractiveAuthentication=no -o "UsePAM=$pam" -o AcceptEnv=PRETEND_CPU 3>&-
	for _ in {1..40}; do
		[ ! -s sshd.pid ] || return 0
		sleep 0.05
	done
	return 1
}

teardown() {
	[ ! -s "$BATS_TEST_TMPDIR/sshd.pid" ] || kill "$(<"$BATS_TEST_TMPDIR/sshd.pid")"
}

@test "many-hosts.sh merges the hosts into one report that keeps their CPUs apart" {
	printf 'first\n\nsecond\n' >hosts
	run -0 --separate-stderr "$ROOT/examples/many-hosts.sh" hosts 'my snippets.tsv' --format csv
	each=$(($(wc -l <'my snippets.tsv') - 1))
	[ "$(grep -c ADD32rr <<<"$output")" = $((2 * each)) ]
	[ "$(grep -c 'ADD32rr.*,btver2,' <<<"$output")" = "$each" ]
}

@test "many-hosts.sh reports the other hosts when one fails, and exits 1" {
	printf 'broken\nfirst\n' >hosts
	run -1 --separate-stderr "$ROOT/examples/many-hosts.sh" hosts 'my snippets.tsv' --format csv
	[[ $output == *ADD32rr* && ${stderr-} == *'Permission denied'* ]]
}
