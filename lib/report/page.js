'use strict';
const byId = id => document.getElementById(id);
const all = selector => [...document.querySelectorAll(selector)];
const ROW_STEP = 200, FINDING_STEP = 25, search = byId('search'), heads = all('#table th');
const rows = all('noscript.part').flatMap(
  part => part.textContent.split('\n').filter(line => line.startsWith('<tr>')));
const findings = all('.finding').map((node, rank) => ({
  node, rank, opcodes: -node.dataset.opcodes, name: node.querySelector('b').textContent }));
const entities = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&#34;', "'": '&#39;' };
let rowLimit, findingLimit, foundRows, sortedRows = rows, timer;
const compare = (a, b) => a < b ? -1 : a > b ? 1 : 0;
const words = () => search.value.toLowerCase().split(/\s+/).filter(Boolean);

// A word counts in a row's text, not inside a tag or in the command that every row has.
function findRows() {
  const patterns = words().map(word => new RegExp(
    word.replace(/[<>&"']/g, c => entities[c]).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') +
    '(?![^<]*(?:>|</code))', 'i'));
  foundRows = sortedRows.filter(row => patterns.every(pattern => pattern.test(row)));
  rowLimit = ROW_STEP;
  showRows();
}

function showRows() {
  const shown = foundRows.slice(0, rowLimit);
  byId('table').tBodies[0].innerHTML = shown.join('');
  byId('shown').textContent = `Showing ${shown.length} of ${foundRows.length}. ` +
    'Click a heading to sort.';
  byId('more').hidden = shown.length == foundRows.length;
}

function showFindings() {
  const wanted = words();
  let found = 0;
  for (const finding of findings) {
    if (wanted.length)
      finding.text ??= finding.node.textContent.toLowerCase();
    const fits = wanted.every(word => finding.text.includes(word));
    finding.node.hidden = !fits || ++found > findingLimit;
  }
  byId('more-findings').hidden = found <= findingLimit;
}

// Rows without a number go last in both directions.
function sortRows(column) {
  const head = heads[column], numeric = head.classList.contains('n');
  const sign = head.ariaSort == 'ascending' ? -1 : 1;
  const cell = new RegExp(`^<tr>(?:<td[^<]*){${column}}<td[^>]*>(?:<[^>]*>|&le;)*([^<]*)`);
  const keys = rows.map(row => cell.exec(row)[1]).map(key => numeric ? parseFloat(key) : key);
  const order = [...rows.keys()].sort((a, b) =>
    Number.isNaN(keys[a]) - Number.isNaN(keys[b]) || sign * compare(keys[a], keys[b]));
  sortedRows = order.map(index => rows[index]);
  heads.forEach(other => other.ariaSort = null);
  head.ariaSort = sign > 0 ? 'ascending' : 'descending';
  findRows();
}

function update() {
  findingLimit = FINDING_STEP;
  showFindings();
  findRows();
}

search.oninput = () => { clearTimeout(timer); timer = setTimeout(update, 120); };
heads.forEach((head, column) => head.onclick = () => sortRows(column));
byId('more').onclick = () => { rowLimit += 5 * ROW_STEP; showRows(); };
byId('more-findings').onclick = () => { findingLimit += 8 * FINDING_STEP; showFindings(); };
byId('order').onchange = event => {
  const key = event.target.value;
  findings.sort((a, b) => compare(a[key], b[key]) || a.rank - b.rank);
  byId('findings').append(...findings.map(finding => finding.node));
  showFindings();
};
for (const link of all('a.more'))
  link.onclick = () => {
    search.value = link.closest('.finding').querySelector('b').textContent.replace('\u2026', '');
    update();
  };
all('.live').forEach(node => node.hidden = false);
update();
