// SPDX-License-Identifier: GPL-2.0
// Zoom and search for the picture that flamegraph.c writes, which has this file in a
// CDATA section. Names are untrusted, and reach the page only through textContent.
'use strict';

(() => {
	const SVG = 'http://www.w3.org/2000/svg';
	const HTML = 'http://www.w3.org/1999/xhtml';
	const CONTROLS_WIDTH = 520;
	const LEAST_WIDTH = 900;
	const HINT = 'Click a frame to zoom, press / to search, and Escape to reset.';

	const page = document.documentElement;
	const [list, floor, frames, details] =
		['list', 'floor', 'frames', 'details'].map(id => document.getElementById(id));
	const [margin, header, footer, row, character, narrowest] =
		['margin', 'header', 'footer', 'row', 'character', 'narrowest']
			.map(name => Number(list.getAttribute(`data-${name}`)));
	const isTime = list.hasAttribute('data-microseconds');
	const isDiff = list.hasAttribute('data-diff');
	const nodes = readNodes();
	const root = nodes[0];
	const nodeOfShape = new WeakMap();
	let zoomed = root;
	let height = Number(page.getAttribute('height'));

	// Each comes before its callees. Its start is the total of those to its left.
	function readNodes() {
		const next = [0];

		return list.textContent.split('\n').filter(line => line).map(line => {
			const words = line.split(' ');
			const [depth, total, style] = words.slice(0, 3).map(Number);
			const old = isDiff ? Number(words[3]) : 0;
			const name = words.slice(isDiff ? 4 : 3).join(' ');
			const start = next[depth];

			next[depth + 1] = start;
			next[depth] += total;
			return { depth, total, old, style, start, name, matches: false };
		});
	}

	function add(parent, namespace, tag, attributes, text = '') {
		const element = document.createElementNS(namespace, tag);

		for (const [name, value] of Object.entries(attributes))
			element.setAttribute(name, value);
		element.textContent = text;
		return parent.appendChild(element);
	}

	function share(samples, whole) {
		return `${(100 * samples / whole.total).toFixed(2)}%`;
	}

	// A total has both sides in it, and they are equal at the root.
	function change(total, old) {
		return `${share(2 * old, root)} \u2192 ${share(2 * (total - old), root)}`;
	}

	function describe(node) {
		if (isDiff)
			return `${node.name} (${change(node.total, node.old)})`;

		const samples = `${node.total} sample${node.total === 1 ? '' : 's'}`;
		const amount = isTime ? `${(node.total / 1000).toFixed(3)} ms` : samples;

		return `${node.name} (${amount}, ${share(node.total, root)})`;
	}

	function shorten(name, width) {
		const room = Math.floor((width - 4) / character);
		const characters = Array.from(name);

		if (room < 3)
			return '';
		return characters.length <= room ? name : `${characters.slice(0, room - 1).join('')}\u2026`;
	}

	function isInView(node) {
		return node.start < zoomed.start + zoomed.total && node.start + node.total > zoomed.start;
	}

	function addFrame(node, x, width) {
		const shape = add(frames, SVG, 'g', node.depth < zoomed.depth ? { class: 'caller' } : {});
		const y = -(node.depth + 1) * row;
		const label = shorten(node.name, width);
		const style = node.matches ? 'match' : `s${node.style}`;

		add(shape, SVG, 'title', {}, describe(node));
		add(shape, SVG, 'rect', { class: style, x, y, width, height: row - 1 });
		if (label)
			add(shape, SVG, 'text', { x: x + 3, y: y + row - 5 }, label);
		nodeOfShape.set(shape, node);
	}

	// The page never shrinks, and scrolls along as it grows, so that a zoom seldom moves the rows.
	function fitPage(width, rows) {
		const growth = Math.max(0, header + rows * row + footer - height);

		height += growth;
		page.setAttribute('width', width);
		page.setAttribute('height', height);
		page.setAttribute('viewBox', `0 0 ${width} ${height}`);
		floor.setAttribute('transform', `translate(0 ${height - footer})`);
		window.scrollBy(0, growth);
		placeControls();
	}

	// A deep graph is taller than the window, and the controls must stay in reach.
	function placeControls() {
		controls.setAttribute('x', page.getAttribute('width') - margin - CONTROLS_WIDTH);
		controls.setAttribute('y', window.scrollY + 6);
	}

	function draw() {
		const width = Math.max(LEAST_WIDTH, window.visualViewport.width * window.visualViewport.scale);
		const scale = (width - 2 * margin) / zoomed.total;
		let rows = 1;

		frames.replaceChildren();
		for (const node of nodes) {
			const span = Math.min(node.total, zoomed.total) * scale;

			if (span < narrowest || !isInView(node))
				continue;
			addFrame(node, margin + Math.max(0, node.start - zoomed.start) * scale, span);
			rows = Math.max(rows, node.depth + 1);
		}
		fitPage(Math.floor(width), rows);
		found.textContent = input.value ? describeMatches() : '';
		reset.disabled = zoomed === root && !input.value;
	}

	// A sample counts once, however many of its frames match.
	function describeMatches() {
		let samples = 0;
		let old = 0;
		let end = 0;

		for (const node of nodes) {
			if (!node.matches || node.start < end || !isInView(node))
				continue;
			samples += Math.min(node.total, zoomed.total);
			old += Math.min(node.old, zoomed.old);
			end = node.start + node.total;
		}
		if (!samples)
			return 'no match';
		if (isDiff)
			return change(samples, old);
		if (zoomed !== root)
			return `${share(samples, zoomed)} of this zoom`;
		return `${share(samples, root)} of all ${isTime ? 'time' : 'samples'}`;
	}

	function search() {
		const wanted = input.value.toLowerCase();

		for (const node of nodes)
			node.matches = wanted !== '' && node.name.toLowerCase().includes(wanted);
		draw();
	}

	function resetAll() {
		zoomed = root;
		input.value = '';
		input.blur();
		search();
	}

	if (!root.total)
		return;

	// Made here, so that a viewer that runs no script shows no dead controls.
	const controls = add(page, SVG, 'foreignObject', { width: CONTROLS_WIDTH, height: 30 });
	const bar = add(controls, HTML, 'div', {
		style: 'display:flex;gap:8px;padding:2px;justify-content:end;align-items:center',
	});
	const found = add(bar, HTML, 'output', { id: 'found', style: 'font:12px monospace;background:#fff' });
	const input = add(bar, HTML, 'input', {
		id: 'search', type: 'search', size: 28, placeholder: 'Search', 'aria-label': 'Search',
	});
	const reset = add(bar, HTML, 'button', { id: 'reset' }, 'Reset');

	input.addEventListener('input', search);
	reset.addEventListener('click', resetAll);
	frames.addEventListener('click', event => {
		zoomed = nodeOfShape.get(event.target.parentNode) ?? zoomed;
		draw();
	});
	page.addEventListener('mouseover', event => {
		const node = nodeOfShape.get(event.target.parentNode);

		details.textContent = node ? describe(node) : HINT;
	});
	window.addEventListener('keydown', event => {
		const isFind = event.key === 'f' && (event.ctrlKey || event.metaKey);

		if (event.key === 'Escape') {
			resetAll();
		} else if (isFind || (event.key === '/' && event.target !== input)) {
			event.preventDefault();
			input.select();
			input.focus();
		}
	});
	window.visualViewport.addEventListener('resize', draw);
	window.addEventListener('scroll', placeControls);

	details.textContent = HINT;
	draw();
	window.scrollTo(0, height);
})();
