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

# browse HASH SCRIPT: what the script says, when page.html is opened at that address. SCRIPT is the
# body of an async function; more arguments go to the browser.
browse() {
	cat page.html - >test.html <<-END
		<script>(async () => {
		  const said = [], say = (...words) => said.push(words.join(' '));
		  const all = selector => [...document.querySelectorAll(selector)];
		  const shown = () => all('#instructions tbody[id]').map(node => node.id).join();
		  const type = text => { search.value = text; search.dispatchEvent(new Event('input')); };
		  const moved = move => new Promise(done => {
		    addEventListener('hashchange', done, { once: true });
		    move();
		  });
		  const click = node => moved(() =>
		    node.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true })));
		  try { $2 } catch (error) { say(error.stack); }
		  document.documentElement.textContent = said.join('\n');
		})()</script>
	END
	dump_page "file://$PWD/test.html#$1" --virtual-time-budget=5000 "${@:3}" 2>/dev/null |
		sed '/^<!DOCTYPE/d; s/<[^>]*>//g'
}

# OR comes last, so that its details are among the packed ones. history.back() stalls Chromium's
# virtual time, so the earlier address is set instead.
@test "in a browser, search, links, points and sorting lead to instructions" {
	need_command chromium
	cd "$BATS_TEST_TMPDIR"
	exg-gen --mcpu haswell --mode latency --config 'src1->dst' --opcode 'V*Yrr,XOR32rr,OR32rr,OR64rr' |
		exg-asm --mcpu haswell | awk -F'\t' -v OFS='\t' '
			{ print $0, NR == 1 ? "cpu\tvalue" : "haswell\t" ($1 ~ /^OR/ ? 40 : $1 ~ /^XOR/ ? 90 : 1) }' |
		exg-report --format html >page.html
	grep -q '<tbody id=OR32rr.* data-body=' page.html
	run -0 browse OR32rr "
		say(shown(), all('.open pre')[0].textContent.split(' ')[0]);
		say(all('.open code')[0].textContent.split(' ', 3));
		type('orl');
		say(shown(), location.hash);
		type('');
		all('#instructions thead button')[2].click();
		document.activeElement.click();
		say(shown().split(',', 1), location.hash);
		type('or');
		say(shown().split(',', 1), location.hash);
		const point = all('svg a').find(node => node.textContent.includes('OR64rr')), before = location.hash;
		await click(point);
		say(point.textContent, shown());
		await moved(() => location.hash = before);
		say(shown().split(',', 1), search.value, all('th[aria-sort=descending]')[0].textContent);
		await click(all('#OR64rr a')[0]);
		await click(all('#findings .own')[0]);
		say(shown().includes('OR64rr'), all('#findings details').length);"
	diff - <(echo "$output") <<-'END'
		OR32rr orl
		exg-gen,--opcode,OR32rr
		OR32rr,XOR32rr #q=orl
		XOR32rr #sort=-latency
		XOR32rr #q=or&amp;sort=-latency
		OR32rr, OR64rr: 40.00 against 1.00 OR32rr,OR64rr
		XOR32rr or latency
		true 1
	END
}

# VMULPSYrr's ports are wrong, so the model's FP1 stands on its line too.
zen_page() {
	table 'opcode|mode|value|ports|note|method|cpu' \
		'IMUL64rri8|latency|3||||znver3' 'IMUL64rm|latency|3||||znver3' 'IMUL32rr|latency|3||||znver3' \
		'IMUL64rr|latency|3||||znver3' 'VADDPSrr|latency|3||||znver3' "ADD32rr|latency|$1||||znver3" \
		'VPSHUFBrr|uops|1|FP1+FP2=1||inferred|znver3' 'VMULPSYrr|uops|1|FP2+FP3=1||inferred|znver3' \
		'VMPSADBWrri|uops|1|FP1=1||inferred|znver3' 'POPCNT32rr|latency|9||||znver3' \
		'MOV8mr|uops|1|LD=1|ports not told apart: ST|inferred|znver3' | exg-report --format html >page.html
}

@test "in a browser, ports filter by what was measured, and instructions are found as people type them" {
	need_command chromium
	cd "$BATS_TEST_TMPDIR"
	zen_page 1
	run -0 browse 'port=FP2&open=VMULPSYrr' "
		say(shown(), all('tbody.open').map(node => node.id), port.value);
		port.value = '';
		for (const text of ['FP1', 'port fp1', 'FP2+FP3', 'imul rax, rbx', 'imul r64,r64',
		    'imulq 8(%rdi), %rax', 'imul eax, [rbx]', 'WriteIMul32Reg', 'add']) {
		  type(text);
		  say(text + ':', shown());
		}"
	diff - <(echo "$output") <<-'END'
		VPSHUFBrr,VMULPSYrr VMULPSYrr FP2
		FP1: VMPSADBWrri,VPSHUFBrr
		port fp1: VMPSADBWrri,VPSHUFBrr
		FP2+FP3: VMULPSYrr
		imul rax, rbx: IMUL64rr,IMUL64rri8
		imul r64,r64: IMUL64rr,IMUL64rri8
		imulq 8(%rdi), %rax: IMUL64rm
		imul eax, [rbx]: 
		WriteIMul32Reg: IMUL32rr
		add: ADD32rr,VADDPSrr
	END
}

@test "in a browser, a finding's link survives a sweep that ranks it otherwise" {
	need_command chromium
	cd "$BATS_TEST_TMPDIR"
	local script="say(all('#findings details[open] b').map(node => node.textContent), all('.own')[0].hash, all('#findings i')[0].textContent)"
	zen_page 1
	rank=$(sed -n 's/.*id=finding-\([0-9]*\) .*<b>POPCNT32rr.*/\1/p' page.html)
	run -0 browse "finding-$rank" "$script"
	[ "$output" = "POPCNT32rr #finding=POPCNT32rr&amp;mode=latency $rank" ]
	zen_page 5
	run -0 browse 'finding=POPCNT32rr&mode=latency' "$script"
	[ "$output" = "POPCNT32rr #finding=POPCNT32rr&amp;mode=latency $((rank + 1))" ]
}

@test "in a narrow browser, the keyboard gets everywhere, headings stay, and a line is seen whole" {
	need_command chromium
	cd "$BATS_TEST_TMPDIR"
	zen_page 1
	run -0 browse '' "
		const stops = all('a, button, input, select, summary').filter(node => node.tabIndex >= 0 || node.tagName == 'SUMMARY');
		say(stops.findIndex(node => node.closest('#findings')) < 8);
		const toggle = all('#MOV8mr button')[0];
		for (let i = 0; i < 3; i++) {
		  toggle.click();
		  say(toggle.ariaExpanded, location.hash);
		}
		document.body.style.width = '374px';
		const inView = node => node.getBoundingClientRect().right <= document.body.getBoundingClientRect().right;
		say(all('#instructions :is(th, td)').every(inView));
		toggle.scrollIntoView();
		say(Math.abs(all('thead')[0].getBoundingClientRect().top - all('nav')[0].getBoundingClientRect().bottom) < 2);" \
		--window-size=500,400
	[ "$(xargs <<<"$output")" = 'true true #open=MOV8mr false #open=none true #open=MOV8mr true true' ]
}

@test "the legend explains the cells and this CPU's ports, and ports in doubt are not shown as fact" {
	cd "$BATS_TEST_TMPDIR"
	zen_page 1
	for term in 'red cell' 'empty cell' 'from address'; do grep -q "<dt>$term<dd>" page.html; done
	grep -q '>FP1+FP2<dd>vector and floating-point pipes: 1 form, such as vpshufb' page.html
	grep -q '<tbody id=MOV8mr.*<td>LD=1? ST?<td>' page.html
	grep -q '<title>Measurements of znver3 (AMD Zen 3) ' page.html
}
