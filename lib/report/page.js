'use strict';
// Each list is in a noscript element, an item on each line; see page.h. What is shown follows from
// the address alone, so every view can be shared, and Back restores it:
//   #q=imul&port=ALU1&sort=-latency&open=IMUL64rr    #finding=ADD32rr&mode=uops    #ADD32rr
const byId = id => document.getElementById(id);
const make = (tag, members) => Object.assign(document.createElement(tag), members);
const numbers = list => Array.from((list ?? '').matchAll(/([0-9a-z]*)([A-Z])/g),
  ([, high, low]) => parseInt(high || '0', 36) * 26 + parseInt(low, 36) - 10);
const attribute = (line, name) => new RegExp(`^<[^>]* ${name}=([^ >]*)`).exec(line)?.[1];
const escapes = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&#34;', "'": '&#39;' };
const textOf = html => html.replace(/<[^>]*>/g, ' ').toLowerCase().trim();
const search = byId('search'), portMenu = byId('port'), nav = search.parentNode;
let fragments, state;

// The address

// A first word without an equals sign is the id of an item.
function readAddress() {
  const [, id, rest] = /^#?(?:([^=&]*)(?:&|$))?(.*)/s.exec(location.hash);
  return Object.fromEntries(new URLSearchParams(`id=${id ?? ''}&${rest}`.replaceAll('+', '%2B')));
}

function addressOf({ id, ...rest }) {
  const encode = text => encodeURIComponent(text).replaceAll('%2C', ',').replaceAll('%40', '@');
  const pairs = Object.entries(rest).filter(([, value]) => value);
  return `#${[encode(id ?? ''), ...pairs.map(([key, value]) => `${key}=${encode(value)}`)]
    .filter(Boolean).join('&')}`;
}

// Typing, sorting and opening change the present entry of the history; links add one.
function remember(changes) {
  history.replaceState(null, '', addressOf(Object.assign(state, changes)));
}

// The lists

function unpack(item) {
  const opcode = /<th>([^ <]*)/.exec(item.line)?.[1];
  const mnemonic = attribute(item.line, 'data-att') ?? /<td>([^ <]*)/.exec(item.line)?.[1];
  const join = list => numbers(list).map(number => fragments[number])
    .map(fragment => fragment.startsWith('<>') ? join(fragment.slice(2)) : fragment).join('');
  fragments ??= byId('fragments').textContent.split('\n');
  return join(attribute(item.line, 'data-body'))
    .replaceAll('<1>', () => opcode).replaceAll('<2>', () => mnemonic);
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
    this.view = make('div');
    this.more = make('button', { onclick: () => this.draw(this.limit + 10 * step) });
    this.link = make('button', { className: 'link', onclick: () => {
      this.section.querySelector('summary, thead button')?.focus({ preventScroll: true });
      this.section.scrollIntoView();
    } });
    source.replaceWith(this.view, this.more);
    nav.append(this.link);
  }

  // A lone item is open, unless the address says which are.
  show(found, allOpen = found.length == 1) {
    const open = new Set(state.open?.split(',').flatMap(key => this.withKey(key)));
    this.found = found;
    if (!this.section)
      return;
    this.link.textContent = `${this.section.querySelector('h2').textContent} (${found.length})`;
    this.items.forEach(item => item.open = false);
    found.forEach(item => item.open = state.open ? open.has(item) : allOpen);
    this.draw(Math.max(this.step, found.findLastIndex(item => item.open) + 10));
  }

  draw(limit) {
    const shown = this.found.slice(0, this.limit = limit), rest = this.found.length - shown.length;
    this.view.innerHTML = shown.length ? this.head + shown.map(item => item.line).join('') :
      this.items.length ? '<p>None.</p>' : '';
    shown.forEach(item => this.activate(item, byId(item.id)));
    this.more.hidden = !rest;
    this.more.textContent = `Show more (${rest} left)`;
  }

  setOpen(item, open) {
    if (item.open == open)
      return;
    item.open = open;
    remember({ open: lists.flatMap(list => list.found.filter(item => item.open)
      .map(item => list.keyOf(item))).join() || 'none' });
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
      const href = addressOf({ finding: this.entriesOf(item)[0]?.id, mode: this.modesOf(item)[0] });
      this.fill(item, node);
      if (!node.querySelector('.own'))
        node.append(make('a', { className: 'own', href,
          textContent: 'Show it with all its instructions, at an address to share' }));
    };
    node.ontoggle = () => {
      this.setOpen(item, node.open);
      if (node.open)
        open();
    };
    if ((node.open = item.open))
      open();
  }

  entriesOf(item) {
    return item.entries ??= numbers(attribute(item.line, 'data-entries')).map(at => entries[at]);
  }

  modesOf(item) {
    return /<small>(.*?)(?: on |:)/.exec(item.line)[1].split(/, | and /);
  }

  concerning(entries) {
    return this.items.filter(item => this.entriesOf(item).some(entry => entries.has(entry)));
  }

  keyOf(item) {
    return `${this.entriesOf(item)[0]?.id}~${this.modesOf(item)[0]}`;
  }

  withKey(key) {
    const [id, mode] = key.split('~');
    return mode ? this.linked(entryNamed(id), mode) : [];
  }

  // Another sweep may rank and group the findings otherwise, so the nearest ones will do.
  linked(entry, mode) {
    const all = this.concerning(new Set([entry]));
    const inMode = all.filter(item => this.modesOf(item).includes(mode));
    const led = inMode.filter(item => this.entriesOf(item)[0] == entry);
    return [led, inMode].find(list => list.length) ?? all;
  }
}

class Table extends List {
  activate(item, node) {
    const line = node.rows[0], name = line.cells[0], button = make('button', { className: 'link' });
    const update = () => {
      if (item.open)
        this.fill(item, node);
      node.classList.toggle('open', item.open);
      button.ariaExpanded = item.open;
    };
    button.append(...name.childNodes);
    name.append(button, make('a', { href: `#${item.id}`, tabIndex: -1, textContent: '#',
      title: 'Only this, with its findings' }));
    line.onclick = event => {
      if (event.target.closest('a'))
        return;
      this.setOpen(item, !item.open);
      update();
    };
    update();
  }

  keyOf(item) {
    return item.id;
  }

  withKey(key) {
    return this.items.filter(item => item.id == key);
  }

  // The headings, as the address names them.
  get sortKeys() {
    return textOf(this.head.replaceAll(' ', '-').replaceAll('\u00b5', 'u')).split(/ +/);
  }

  draw(limit) {
    super.draw(limit);
    this.view.querySelectorAll('thead th').forEach((heading, column) => {
      const key = this.sortKeys[column];
      heading.replaceChildren(make('button', { textContent: heading.textContent }));
      heading.ariaSort = { [key]: 'ascending', [`-${key}`]: 'descending' }[state.sort] ?? null;
      heading.onclick = () => {
        remember({ sort: state.sort == key ? `-${key}` : key });
        render();
        this.view.querySelectorAll('thead button')[column].focus({ preventScroll: true });
        if (this.view.getBoundingClientRect().top < 0)
          this.section.scrollIntoView();
      };
    });
  }

  cellsOf(item) {
    return item.cells ??=
      item.line.split('<tr class=body>', 1)[0].split(/<t[hd](?: [^>]*)?>/).slice(1).map(textOf);
  }

  // A range sorts by its upper end. Empty cells go last in both directions.
  show(found) {
    const column = this.section ? this.sortKeys.indexOf(state.sort?.replace(/^-/, '')) : -1;
    if (column < 0)
      return super.show(found);
    const number = /^(?:[^a-z]*\.\.)?\u2264?(-?[\d.]+)[?%]?$/, sign = state.sort[0] == '-' ? -1 : 1;
    const keyed = found.map(item => {
      const text = this.cellsOf(item)[column];
      return { item, text, value: Number(number.exec(text)?.[1]) };
    });
    keyed.sort((a, b) => !a.text - !b.text ||
      sign * (a.value - b.value || (a.text > b.text) - (a.text < b.text)));
    super.show(keyed.map(key => key.item));
  }
}

const loops = new Table('loops', 50), findings = new Findings('findings', 20);
const instructions = new Table('instructions', 100), tables = [instructions, loops];
const lists = [findings, ...tables], entries = instructions.items.concat(loops.items);
const points = [...document.querySelectorAll('svg a')];
const entryNamed = id => entries.find(item => item.id.toLowerCase() == id.toLowerCase());

// The search

const OPCODE = 0, SYNTAX = 1, PORTS = 6;
const portSets = [...document.querySelectorAll('dt.ports')].map(term => term.textContent);
const ports = [...new Set(portSets.flatMap(set => set.split('+')))]
  .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
const portNames = new Set([...ports, ...portSets].map(name => name.toLowerCase()));

// The fewest ports of a set with that name or member; undefined if the form has no such set. Only
// what was measured counts: neither the model's ports, nor those that it only may use.
function choicesBeside(item, name) {
  return instructions.cellsOf(item)[PORTS].split(' ').map(word => word.split('='))
    .filter(([set, cycles]) => parseFloat(cycles) > 0 && (set == name || set.split('+').includes(name)))
    .map(([set]) => set.split('+').length).sort((a, b) => a - b)[0];
}

// An operand as it is typed, and the words of the syntax column that can stand for it.
const operandKinds = [
  [/^r([abcd]x|[sd]i|[sb]p|[89]|1[0-5])$/, 'r64'], [/^(e([abcd]x|[sd]i|[sb]p)|r\d+d)$/, 'r32'],
  [/^([abcd]x|[sd]i|[sb]p|r\d+w)$/, 'r16'], [/^([abcd][lh]|[sd]il|[sb]pl|r\d+b)$/, 'r8'],
  [/^xmm\d+$/, 'xmm'], [/^ymm\d+$/, 'ymm'], [/^zmm\d+$/, 'zmm'], [/^mm\d$/, 'mm'], [/^k\d$/, 'k'],
  [/^(\$.*|-?\d.*|imm\d*)$/, 'imm|rel'], [/^(m|mem)$/, 'm\\d*(bcst)?'], [/^(r|reg)$/, 'r\\d+'],
  [/^r\/m(\d+)$/, 'r$1|m$1'], [/^st(\(\d\))?$/, 'st|st\\(i\\)'],
];

function operandPattern(operand) {
  const bare = operand.replace(/%|\{.*?\}/g, '').trim();
  const [typed, kind] = operandKinds.find(([typed]) => typed.test(bare)) ?? [];
  const choices = [bare.replace(/\W/g, '\\$&'), ...typed ? [bare.replace(typed, kind)] : []];
  return new RegExp(`^(${choices.join('|')})$`);
}

// "imul rax, rbx", "imul r64,r64" and "imulq %rbx, %rax" give a mnemonic and the same operands.
function parseInstruction(text) {
  const [, mnemonic, rest] = /^((?:lock )?\S+)\s+(.+)/.exec(text) ?? [];
  const operands = rest?.replace(/(\w+ ptr )?(\w+:)?\[.*?\]|(?<![\w%])(?!st\()[-\w+]*\(.*?\)/g, 'm')
    .split(/\s*,\s*/).filter(Boolean);
  if (/[%$]/.test(rest))
    operands.reverse();
  return operands && { mnemonic, operands: operands.map(operandPattern), masked: rest.includes('{') };
}

// 0 is an exact match, higher numbers are worse ones, and undefined is none.
function rankOfForm(item, words, typed) {
  const cells = instructions.cellsOf(item), syntax = cells[SYNTAX];
  const [, mnemonic, rest] = /^((?:lock )?\S*) ?(.*)/.exec(syntax);
  const names = [cells[OPCODE].split(' ')[0], mnemonic, attribute(item.line, 'data-att')];
  const isNamed = name => names.includes(name) ||
    (mnemonic.endsWith('cc') && name.startsWith(mnemonic.slice(0, -2)) && isCondition.test(name));
  if (typed && isNamed(typed.mnemonic)) {
    const operands = rest.replace(/\{.*?\}/g, '').split(', ');
    if (typed.operands.every((pattern, at) => pattern.test(operands[at] ?? '')))
      return (operands.length > typed.operands.length) + (typed.masked != rest.includes('{')) / 2;
  }
  if (words.length == 1 && isNamed(words[0]))
    return words[0] == names[0] ? 0 : 1;
  if (words.every(word => `${cells[OPCODE]} ${syntax} ${names[2] ?? ''}`.includes(word)))
    return isNamed(words[0]) ? 2 : 3;
}
const isCondition = /^(j|set|cmov)n?([abgl]e?|[ceopsz]|p[eo])[wlq]?$/;

let classes;
function membersOfClasses(isWanted) {
  classes ??= byId('classes').textContent.split('\n').map(line => line.split(' '));
  return [...new Set(classes.filter(([name]) => isWanted(name.toLowerCase()))
    .flatMap(([, members]) => numbers(members)))].map(at => entries[at]);
}

// Forms with the very operands leave no room for looser matches. A class adds its members.
function findForms(text, words) {
  const typed = parseInstruction(text), name = words.join().replace(/\.\.\.$/, '');
  const ranked = instructions.items.map(item => ({ item, rank: rankOfForm(item, words, typed) }))
    .filter(({ rank }) => rank !== undefined).sort((a, b) => a.rank - b.rank);
  const forms = ranked.filter(({ rank }) => !typed || rank < 2 || ranked[0].rank >= 2)
    .map(({ item }) => item);
  const exact = ranked.filter(({ rank }) => rank == 0).map(({ item }) => item);
  const found = new Set([...exact, ...membersOfClasses(other => other == name), ...forms]);
  return found.size ? [...found] : membersOfClasses(other => `_${other}`.includes(`_${name}`));
}

function showSearch() {
  const typed = (state.q ?? '').toLowerCase().trim().split(/\s+/).filter(Boolean);
  // In an instruction, st is a register.
  const isPort = word => portNames.has(word) && !state.q?.includes(',');
  const wantedPorts = [...typed.filter(isPort), ...state.port ? [state.port.toLowerCase()] : []];
  const rest = typed.filter(word => !isPort(word) && !/^ports?$/.test(word));
  const text = rest.join(' ');
  const words = text.replace(/[<>&"']/g, c => escapes[c]).split(/[\s,]+/).filter(Boolean);
  const hasWords = text => words.every(word => text.includes(word));
  const forms = (words.length ? findForms(text, words) : instructions.items)
    .filter(item => wantedPorts.every(name => choicesBeside(item, name)));
  // The forms that have no other port to go to come first.
  if (wantedPorts.length && !words.length) {
    const choices = new Map(forms.map(item => [item, choicesBeside(item, wantedPorts[0])]));
    forms.sort((a, b) => choices.get(a) - choices.get(b));
  }
  instructions.show(forms);
  loops.show(wantedPorts.length ? [] : loops.items.filter(item => hasWords(loops.cellsOf(item).join(' '))));
  const found = new Set(tables.flatMap(table => table.found));
  // Words that name no instruction or loop may name a mode or a verdict.
  findings.show(found.size || wantedPorts.length ? findings.concerning(found) :
    findings.items.filter(item => hasWords(item.text ??= textOf(item.line + unpack(item)))));
}

// The views

function showEntries(label, picked, ownFindings) {
  const set = new Set(picked);
  tables.forEach(table => table.show(table.items.filter(item => set.has(item))));
  findings.show(ownFindings ?? findings.concerning(set), ownFindings && true);
  byId('picked').replaceChildren(`${label}. `, make('a', { href: '#', textContent: 'Show all' }));
  byId('picked').hidden = false;
}

function showFindings(found) {
  document.body.className = 'finding';
  showEntries(`Finding ${found.map(item => item.id.split('-')[1]).join(' and ')}`,
    found.flatMap(item => findings.entriesOf(item)), found);
}

function render() {
  const finding = findings.items.find(item => item.id == state.id);
  const entry = entryNamed(state.finding ?? state.id);
  const linked = state.finding ? findings.linked(entry, state.mode) : [];
  const point = points[/^point-(\d+)$/.exec(state.id)?.[1]];
  if (state.id && !finding && !entry && !point && byId(state.id)?.tagName != 'SECTION')
    Object.assign(state, { q: state.id, id: '' });
  byId('picked').hidden = true;
  document.body.className = 'narrowed';
  if (finding || linked.length) {
    showFindings(finding ? [finding] : linked);
  } else if (state.finding) {
    showEntries(`This page has no finding for ${state.finding}`, [entry]);
  } else if (entry) {
    showEntries(`Only ${entry.id}`, [entry]);
  } else if (point) {
    showEntries(`The point of ${point.textContent}`,
      numbers(point.dataset.entries).map(at => entries[at]));
  } else if (state.q?.trim() || state.port) {
    showSearch();
  } else {
    document.body.className = '';
    lists.forEach(list => list.show(list.items));
  }
}

function followAddress() {
  state = readAddress();
  render();
  measureBar();
  search.value = state.q ?? '';
  portMenu.value = state.port ?? '';
  const opened = state.open && document.querySelector('tbody.open, #findings details[open]');
  const target = opened || (byId(state.id)?.tagName == 'SECTION' && byId(state.id));
  if (target)
    target.scrollIntoView();
  else
    scrollTo(0, 0);
}

search.oninput = portMenu.onchange = () => {
  state = { id: '', q: search.value, port: portMenu.value, sort: state.sort };
  remember({});
  render();
  scrollTo(0, 0);
};
// A link keeps the order of the tables.
onclick = event => {
  const href = event.target.closest('a')?.getAttribute('href');
  if (!href || !state.sort || event.ctrlKey || event.metaKey)
    return;
  event.preventDefault();
  location.hash = `${href}&${addressOf({ sort: state.sort }).slice(1)}`.replace('#&', '#');
};
points.forEach((point, number) => {
  if (numbers(point.dataset.entries).length > 1)
    point.setAttribute('href', `#point-${number}`);
});
document.querySelectorAll('dt.ports').forEach(term => term.replaceChildren(
  make('a', { href: addressOf({ q: term.textContent }), textContent: term.textContent })));
portMenu.append(...ports.map(port => new Option(`port ${port}`, port)));
portMenu.hidden = !ports.length;
nav.hidden = false;
document.documentElement.className = 'scripted';
// The tables' headings stick just under the bar, whose height depends on the screen.
const measureBar = () => document.body.style.setProperty('--bar', `${nav.offsetHeight}px`);
new ResizeObserver(measureBar).observe(nav);
onhashchange = followAddress;
followAddress();
