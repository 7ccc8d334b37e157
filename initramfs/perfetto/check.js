// SPDX-License-Identifier: GPL-2.0
// node check.js UI-FOLDER TRACE CHECKS
//
// Load a trace in the trace processor of Perfetto's web UI, which is WebAssembly, and run each
// paragraph of CHECKS: a comment that names it, and a query whose one value must be true.
// The table "phases" has the "ph" of each of the file's events, to compare with.
'use strict';

const fs = require('fs');
const path = require('path');
const vm = require('vm');

// From Perfetto's trace_processor.proto.
const STREAM = { message: 1 };
const RPC = { request: 2, fatalError: 5, traceData: 101, query: 103, appended: 201, result: 203 };
const METHOD = { append: 1, finalize: 2, query: 3 };
const QUERY = { sql: 1 };
const RESULT = { error: 2, batch: 3 };
const BATCH = { strings: 5 };

const [folder, trace, checks] = process.argv.slice(2);

function varint(value) {
	return value < 128 ? [value] : [value % 128 + 128, ...varint(Math.floor(value / 128))];
}

function encode(field, value) {
	if (typeof value === 'number')
		return Buffer.from([...varint(field * 8), ...varint(value)]);
	return Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(value.length)]), value]);
}

// The contents of a field, in each of the messages. They hold only varints and byte strings.
function decode(messages, field) {
	const found = [];

	for (const bytes of messages) {
		let at = 0;
		const next = () => bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next();

		while (at < bytes.length) {
			const [tag, value] = [next(), next()];

			if (tag === field * 8 + 2)
				found.push(bytes.subarray(at, at + value));
			if (tag % 8 === 2)
				at += value;
		}
	}
	return found;
}

// The engine expects to be a browser's worker, and answers each request before it returns.
async function startEngine() {
	const replies = [];
	const port = { postMessage: bytes => replies.push(Buffer.from(bytes)) };

	Object.assign(globalThis, {
		self: globalThis,
		location: { href: '' },
		importScripts() {},
		XMLHttpRequest: class {
			open(method, name) {
				this.response = fs.readFileSync(path.join(folder, name));
			}

			send() {}
		},
	});
	vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));
	await new Promise(setImmediate);
	globalThis.onmessage({ data: port });

	return (method, ...fields) => {
		const request = Buffer.concat([encode(RPC.request, method), ...fields]);

		port.onmessage({ data: encode(STREAM.message, request) });

		const answers = decode([Buffer.concat(replies.splice(0))], STREAM.message);
		const results = [...decode(answers, RPC.appended), ...decode(answers, RPC.result)];
		const error = [...decode(answers, RPC.fatalError), ...decode(results, RESULT.error)].join('');

		if (error)
			throw new Error(error);
		return decode(decode(results, RESULT.batch), BATCH.strings).join('').replaceAll('\0', '');
	};
}

startEngine().then(ask => {
	const query = sql => ask(METHOD.query, encode(RPC.query, encode(QUERY.sql, Buffer.from(sql))));
	const text = fs.readFileSync(trace);
	const phases = JSON.parse(text).traceEvents.map(event => `('${event.ph}')`);
	let [passed, failed] = [0, 0];

	ask(METHOD.append, encode(RPC.traceData, text));
	ask(METHOD.finalize);
	query(`create table phases as select column1 as phase from (values ${phases})`);
	for (const check of fs.readFileSync(checks, 'utf8').trim().split('\n\n').slice(1)) {
		const value = query(`select cast((\n${check}\n) as text)`);
		const name = check.slice('-- '.length, check.indexOf('\n'));

		console.log(value === '1' ? `ok ${name}` : `not ok ${name}: ${value}`);
		value === '1' ? passed++ : failed++;
	}
	console.log(`${passed} passed, ${failed} failed`);
	process.exitCode = failed ? 1 : 0;
});
