// Loads one Node.js action and runs it on request, with the conventions of
// OpenWhisk's own runtime. process.go describes the protocol.
'use strict';

const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const readline = require('node:readline');
const url = require('node:url');
const vm = require('node:vm');
const threads = require('node:worker_threads');

/**
 * @typedef {{env: Record<string, string>, main?: string, zipped?: boolean, args?: unknown}} Request
 * @typedef {(args: unknown) => unknown} Action
 * @typedef {{completed: boolean, answer: string}} Reply
 */

const CODE = path.join(__dirname, 'action');
const ANSWER = path.join(__dirname, 'answer.json');
const ENTRY = 'wskctl.entry';

/**
 * Passes requests to the main thread. It has a thread of its own so that it
 * notices the end of the sandbox even while an action spins.
 * @returns {void}
 */
function readRequests() {
  const lines = readline.createInterface({ input: new net.Socket({ fd: 0, writable: false }) });
  lines.on('line', (/** @type {string} */ line) => threads.parentPort?.postMessage(line));
  lines.on('close', () => {
    try {
      fs.rmSync(__dirname, { recursive: true, force: true });
    } finally {
      process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
    }
  });
}

/** @returns {void} */
function serve() {
  const [marker] = process.argv.splice(2);
  // Bound now, because actions replace these to capture their own output.
  const writers = [process.stdout, process.stderr].map((stream) => stream.write.bind(stream));
  /** @type {(reply: Reply) => void} */
  const send = ({ completed, answer }) => {
    fs.writeFileSync(ANSWER, answer);
    writers.forEach((write) => write(`${marker} ${completed ? 'completed' : 'failed'}\n`));
  };

  /** @type {Action | undefined} */
  let action;
  new threads.Worker(__filename).on('message', async (/** @type {string} */ line) => {
    /** @type {Request} */
    const request = JSON.parse(line);
    Object.assign(process.env, request.env);
    if (action) {
      send(await run(action, request.args));
      return;
    }
    try {
      action = await load(request);
      send({ completed: true, answer: '{}' });
    } catch (error) {
      console.error('Error during initialization:', error);
      send(failure(`Initialization has failed due to: ${error instanceof Error ? error.stack : error}`));
    }
  });
  send({ completed: true, answer: '{}' });
}

/**
 * @param {Request} request
 * @returns {Promise<Action>}
 */
async function load({ main = '', zipped }) {
  const action = await (zipped ? loadArchive(main) : loadSource(main));
  if (typeof action !== 'function') {
    throw `Action entrypoint '${main}' is not a function.`;
  }
  return /** @type {Action} */ (action);
}

/**
 * A single file may merely declare its entry point, or export it either way.
 * @param {string} main
 * @returns {Promise<unknown>}
 */
async function loadSource(main) {
  const source = fs.readFileSync(path.join(CODE, 'index.js'), 'utf8');
  if (!isScript(source)) {
    const file = path.join(CODE, 'index.mjs');
    fs.writeFileSync(file, source);
    return member(await loadModule(file), main);
  }
  const file = path.join(CODE, 'index.cjs');
  const capture = /^[\w$.]+$/.test(main) ? `\n;try { globalThis[Symbol.for('${ENTRY}')] = ${main} } catch {}` : '';
  fs.writeFileSync(file, source + capture);
  const exported = require(file);
  return Reflect.get(globalThis, Symbol.for(ENTRY)) ?? member(exported, main);
}

/**
 * @param {string} source
 * @returns {boolean}
 */
function isScript(source) {
  try {
    vm.compileFunction(source);
    return true;
  } catch {
    return false;
  }
}

/**
 * In an archive, main is a function of the package, or "file.function".
 * @param {string} main
 * @returns {Promise<unknown>}
 */
async function loadArchive(main) {
  const dot = main.indexOf('.');
  const candidates = dot < 0 ? ['./', 'index.mjs'] : [main.slice(0, dot), `${main.slice(0, dot)}.mjs`];
  for (const candidate of candidates) {
    const file = resolve(path.join(CODE, candidate));
    if (file) {
      return member(await loadModule(file), main.slice(dot + 1));
    }
  }
  throw dot < 0
    ? 'Zipped actions must contain either package.json or index.js at the root.'
    : `Cannot find module '${candidates[0]}' in the archive.`;
}

/**
 * @param {string} target
 * @returns {string | undefined}
 */
function resolve(target) {
  try {
    return require.resolve(target);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} file
 * @returns {Promise<unknown>}
 */
async function loadModule(file) {
  try {
    return require(file);
  } catch (error) {
    if (['ERR_REQUIRE_ESM', 'ERR_REQUIRE_ASYNC_MODULE'].includes(Object(error).code)) {
      return import(url.pathToFileURL(file).href);
    }
    throw error;
  }
}

/**
 * @param {unknown} exported
 * @param {string} dottedName
 * @returns {unknown}
 */
function member(exported, dottedName) {
  return dottedName.split('.').reduce((owner, name) => Object(owner)[name], exported);
}

/**
 * A rejected promise is the action's own error; a throw is a breakdown.
 * @param {Action} action
 * @param {unknown} args
 * @returns {Promise<Reply>}
 */
async function run(action, args) {
  try {
    const result = await Promise.resolve(action(args)).then(
      (value) => (value === undefined ? {} : value),
      (reason) => ({ error: describe(reason) }),
    );
    if (typeof result !== 'object') {
      console.error(`Result must be of type object but has type "${typeof result}":`, result);
      return failure('The action did not return a dictionary.');
    }
    return { completed: true, answer: JSON.stringify(result) ?? 'null' };
  } catch (error) {
    console.error(error);
    return failure(`An error has occurred: ${error}`);
  }
}

/**
 * @param {unknown} reason
 * @returns {unknown}
 */
function describe(reason) {
  if (reason instanceof Error) {
    return { ...reason, name: reason.name, message: reason.message, stack: reason.stack };
  }
  return reason || {};
}

/**
 * @param {string} error
 * @returns {Reply}
 */
function failure(error) {
  return { completed: false, answer: JSON.stringify({ error }) };
}

if (threads.isMainThread) {
  serve();
} else {
  readRequests();
}
