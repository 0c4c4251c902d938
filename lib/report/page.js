'use strict';
// Each list is in a noscript element, an item on each line; see html_writer.h. What is shown
// follows from the address alone, so every view can be shared: #q=words, or #the-id-of-an-item.
const byId = id => document.getElementById(id);
const make = (tag, members) => Object.assign(document.createElement(tag), members);
const numbers = list => Array.from((list ?? '').matchAll(/([0-9a-z]*)([A-Z])/g),
  ([, high, low]) => parseInt(high || '0', 36) * 26 + parseInt(low, 36) - 10);
const attribute = (line, name) => new RegExp(`^<[^>]* ${name}=([^ >]*)`).exec(line)?.[1];
const escapes = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&#34;', "'": '&#39;' };
const textOf = html => html.replace(/<[^>]*>/g, ' ').toLowerCase();
const search = byId('search'), nav = search.parentNode;
let pieces;

function unpack(item) {
  const opcode = item.id.split('@')[0];
  const mnemonic = attribute(item.line, 'data-att') ?? /<td>([^ <]*)/.exec(item.line)?.[1];
  const join = list => numbers(list).map(number => pieces[number])
    .map(piece => piece.startsWith('<>') ? join(piece.slice(2)) : piece).join('');
  pieces ??= byId('pieces').textContent.split('\n');
  return join(attribute(item.line, 'data-body'))
    .replaceAll('<1>', opcode).replaceAll('<2>', mnemonic);
}

class List {
  constructor(id, step) {
    this.step = step;
    this.items = this.found = [];
    if (!(this.section = byId(id)))
      return;
    const source = this.section.querySelector('noscript'), lines = source.textContent.split('\n');
    this.head = lines[0];
    this.items = lines.slice(1, -1).map(line => ({ line, id: attribute(line, 'id') }));
    this.view = make('div', { className: 'wide' });
    this.more = make('button', { onclick: () => this.draw(this.limit + 10 * step) });
    this.link = make('button', { className: 'link', onclick: () => this.section.scrollIntoView() });
    source.replaceWith(this.view, this.more);
    nav.append(this.link);
  }

  show(found) {
    this.found = found;
    if (!this.section)
      return;
    this.sortedBy = null;
    this.link.textContent = `${this.section.querySelector('h2').textContent} (${found.length})`;
    found.forEach(item => item.open = found.length == 1);
    this.draw(this.step);
  }

  draw(limit) {
    const shown = this.found.slice(0, this.limit = limit), rest = this.found.length - shown.length;
    this.view.innerHTML = shown.length ? this.head + shown.map(item => item.line).join('') :
      this.items.length ? '<p>None.</p>' : '';
    shown.forEach(item => this.activate(item, byId(item.id)));
    this.more.hidden = !rest;
    this.more.textContent = `Show more (${rest} left)`;
  }

  fill(item, node) {
    if (node.dataset.body)
      node.insertAdjacentHTML('beforeend', unpack(item));
    delete node.dataset.body;
  }
}

class Findings extends List {
  activate(item, node) {
    const open = () => {
      this.fill(item, node);
      if (!node.querySelector('.own'))
        node.append(make('a', { className: 'own', href: `#${item.id}`,
          textContent: 'Show it with all its instructions, at an address to share' }));
    };
    node.ontoggle = () => (item.open = node.open) && open();
    if ((node.open = item.open))
      open();
  }

  concerning(entries) {
    return this.items.filter(item => this.entriesOf(item).some(entry => entries.has(entry)));
  }

  entriesOf(item) {
    return item.entries ??= numbers(attribute(item.line, 'data-entries')).map(at => entries[at]);
  }
}

class Table extends List {
  activate(item, node) {
    const line = node.rows[0], name = line.cells[0], link = make('a', { href: `#${item.id}` });
    const update = () => {
      if (item.open)
        this.fill(item, node);
      node.classList.toggle('open', item.open);
    };
    link.append(...name.childNodes);
    name.append(link);
    line.onclick = event => {
      item.open = !item.open && !event.target.closest('a');
      update();
    };
    update();
  }

  draw(limit) {
    super.draw(limit);
    this.view.querySelectorAll('thead th').forEach((heading, column) => {
      heading.onclick = () => this.sort(column);
      if (this.sortedBy === column)
        heading.ariaSort = this.sign > 0 ? 'ascending' : 'descending';
    });
  }

  cellsOf(item) {
    return item.cells ??=
      item.line.split('<tr class=body>', 1)[0].split(/<t[hd](?: [^>]*)?>/).slice(1).map(textOf);
  }

  // A range sorts by its upper end. Empty cells go last in both directions.
  sort(column) {
    const number = /^(?:[^a-z]*\.\.)?(?:\u2264|&lt;=)?(-?[\d.]+)[?%]?$/;
    const keyed = this.found.map(item => {
      const text = this.cellsOf(item)[column];
      return { item, text, value: Number(number.exec(text)?.[1]) };
    });
    this.sign = this.sortedBy === column ? -this.sign : 1;
    this.sortedBy = column;
    keyed.sort((a, b) => !a.text - !b.text ||
      this.sign * (a.value - b.value || (a.text > b.text) - (a.text < b.text)));
    this.found = keyed.map(key => key.item);
    this.draw(this.step);
  }

  // The forms with that very opcode or mnemonic come first: add before vaddps.
  matching(words) {
    const exact = [], others = [];
    for (const item of this.items) {
      if (!words.every(word => (item.lower ??= item.line.toLowerCase()).includes(word)))
        continue;
      item.text ??= ` ${attribute(item.line, 'data-att') ?? ''} ${this.cellsOf(item).join(' ')} `;
      if (words.every(word => item.text.includes(word)))
        (item.text.includes(` ${words[0]} `) ? exact : others).push(item);
    }
    return exact.concat(others);
  }
}

const loops = new Table('loops', 50), findings = new Findings('findings', 20);
const instructions = new Table('instructions', 100), tables = [instructions, loops];
const entries = instructions.items.concat(loops.items);
const points = [...document.querySelectorAll('svg a')];

function showSearch(text) {
  const words = text.toLowerCase().replace(/[<>&"']/g, c => escapes[c]).split(/\s+/).filter(Boolean);
  tables.forEach(table => table.show(table.matching(words)));
  const found = new Set(tables.flatMap(table => table.found));
  // Words that name no instruction or loop may name a class, a mode or a verdict.
  findings.show(found.size ? findings.concerning(found) : findings.items.filter(item =>
    words.every(word => (item.text ??= textOf(item.line + unpack(item))).includes(word))));
}

function showEntries(label, picked, ownFindings) {
  const set = new Set(picked);
  tables.forEach(table => table.show(table.items.filter(item => set.has(item))));
  findings.show(ownFindings ?? findings.concerning(set));
  byId('picked').replaceChildren(`${label}. `, make('a', { href: '#', textContent: 'Show all' }));
  byId('picked').hidden = false;
}

function follow(hash) {
  const [, query] = /^q=(.*)/s.exec(hash) ?? [], point = points[/^point-(\d+)$/.exec(hash)?.[1]];
  const finding = findings.items.find(item => item.id == hash);
  const entry = entries.find(item => item.id.toLowerCase() == hash.toLowerCase());
  const isSection = byId(hash)?.tagName == 'SECTION';
  byId('picked').hidden = true;
  document.body.className = finding ? 'finding' : hash && !isSection ? 'narrowed' : '';
  search.value = finding || entry || point || isSection ? '' : query ?? hash;
  if (finding)
    showEntries(`Finding ${hash.split('-')[1]}`, findings.entriesOf(finding), [finding]);
  else if (entry)
    showEntries(`Only ${entry.id}`, [entry]);
  else if (point)
    showEntries(`The point of ${point.textContent}`,
      numbers(point.dataset.entries).map(at => entries[at]));
  else if (search.value.trim())
    showSearch(search.value);
  else
    [findings, ...tables].forEach(list => list.show(list.items));
  if (!isSection)
    scrollTo(0, 0);
}

function followAddress() {
  follow(new URLSearchParams(`=${location.hash.slice(1).replaceAll('+', '%2B')}`).get(''));
}

search.oninput = () => {
  const hash = search.value && `q=${search.value}`;
  history.replaceState(null, '', `#${hash && `q=${encodeURIComponent(search.value)}`}`);
  follow(hash);
};
points.forEach((point, number) => {
  if (numbers(point.dataset.entries).length > 1)
    point.setAttribute('href', `#point-${number}`);
});
onhashchange = followAddress;
nav.hidden = false;
document.documentElement.className = 'scripted';
followAddress();
