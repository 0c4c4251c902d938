#!/usr/bin/env bats
# exg-report's page, as text and in a browser.
load helpers
load typed
load report

@test "the command in the HTML makes the very snippet again" {
	command=$(exg-gen --opcode LEA64r --mode throughput --config 'base+index\*4' | exg-asm |
		awk -v OFS='\t' '{ print $0, NR == 1 ? "value" : 1 }' | exg-report --format html |
		sed -n 's/.*<code>\(exg-gen [^|]*\)|.*/\1/p' | sed "s/&#39;/'/g" | tail -1)
	[ "$(bash -c "$command" | exg-asm | column_of config | sort -u)" = 'base+index*4' ]
}

@test "the ports that differ are marked, under the hardware's names" {
	run -0 exg-report --format html < <(table 'cpu|opcode|mode|value|ports' \
		'haswell|POPCNT64rr|uops|1|HWPort0=0 HWPort1=0 HWPort5=1')
	[ "$(grep -o '<mark>[^=]*' <<<"$output" | sort -u | xargs)" = '<mark>P1 <mark>P5' ]
	[[ $output != *HWPort* ]]
}

@test "rows that the CPU cannot run are a count, and the page needs no network" {
	run -0 exg-report --format html < <(table 'cpu|opcode|mode|value|status|reason' \
		'haswell|IMUL64rr|latency|3|ok|' 'haswell|VPERMDZrr|latency||skipped|unsupported: needs avx512f')
	[[ $output == *'<tbody id=IMUL64rr'* && $output != *VPERMDZrr* && $output == *'1 form was not run'* ]]
	run -1 grep -E 'src=|url\(|https?:' <<<"$output"
}

@test "the page is valid UTF-8 without control characters, whatever the bytes" {
	local bytes=$'caf\xe9 \xed\xa0\x80 \e[2J \xc2\x9b \xef\xbf\xbf \xf0\x9f\x98\x80</noscript></script>'
	table 'cpu|opcode|name|mode|value|note|function' "$bytes|$bytes||latency|3|$bytes|" \
		"haswell|OR32rr|$bytes|latency|3|$bytes|$bytes" | exg-report --format html >"$BATS_TEST_TMPDIR/page"
	iconv -f UTF-8 -t UTF-16 "$BATS_TEST_TMPDIR/page" >/dev/null
	run -1 env LC_ALL=C grep -aE $'[\x01-\x08\x0b-\x1f]|\xc2\x9b|\xef\xbf\xbf|&#27;|\x80</noscript' "$BATS_TEST_TMPDIR/page"
	grep -q $'\xf0\x9f\x98\x80&lt;/noscript' "$BATS_TEST_TMPDIR/page"
}

# Each step prints a line. OR comes last, so that its details are among the packed ones.
@test "in a browser, search, links, points and sorting lead to instructions" {
	need_command chromium
	cd "$BATS_TEST_TMPDIR"
	exg-gen --mcpu haswell --mode latency --config 'src1->dst' --opcode 'V*Yrr,XOR32rr,OR32rr,OR64rr' |
		exg-asm --mcpu haswell | awk -F'\t' -v OFS='\t' '
			{ print $0, NR == 1 ? "cpu\tvalue" : "haswell\t" ($1 ~ /^OR/ ? 40 : $1 ~ /^XOR/ ? 90 : 1) }' |
		exg-report --format html >page.html
	grep -q '<tbody id=OR32rr.* data-body=' page.html
	cat >>page.html <<-'END'
		<script>(async () => {
		  const all = selector => [...document.querySelectorAll(selector)];
		  const shown = () => all('#instructions tbody[id]').map(node => node.id).join();
		  const type = text => { search.value = text; search.dispatchEvent(new Event('input')); };
		  const click = node => new Promise(done => {
		    addEventListener('hashchange', done, { once: true });
		    node.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true }));
		  });
		  const said = [`link ${shown()} ${all('.open pre')[0].textContent}`,
		    `command ${all('.open code')[0].textContent}`];
		  type('orl');
		  said.push(`search ${shown()} ${location.hash}`);
		  type('');
		  all('#instructions thead th')[2].click();
		  all('#instructions thead th')[2].click();
		  said.push(`sort ${shown().split(',', 1)}`);
		  const point = all('svg a').find(node => node.textContent.includes('OR64rr'));
		  await click(point);
		  said.push(`point ${point.textContent} ${shown()}`);
		  await click(all('#OR64rr a')[0]);
		  await click(all('#findings .own')[0]);
		  said.push(`finding ${shown().includes('OR64rr')} ${all('#findings details').length}`);
		  document.documentElement.textContent = `\n${said.join('\n')}\n`;
		})()</script>
	END
	run -0 --separate-stderr dump_page "file://$PWD/page.html#OR32rr" --virtual-time-budget=2000
	[[ $output == *$'\nlink OR32rr orl %'*$'\ncommand exg-gen --opcode OR32rr '* ]]
	[[ $output == *$'\nsearch OR32rr,XOR32rr #q=orl\n'* ]]
	[[ $output == *$'\nsort XOR32rr\n'* ]]
	[[ $output == *$'\npoint OR32rr, OR64rr: 40.00 against 1.00 OR32rr,OR64rr\n'* ]]
	[[ $output == *$'\nfinding true 1\n'* ]]
}
