// Calls the app. A key goes in a header, and only to the function that it opens.

import { keys } from './keys.js';
import { param } from './route.js';

const patience = 15_000;
/** A little over the app's own limit, for calls that wait on the search service. */
export const longPatience = 65_000;

export class KeyNeeded extends Error {
  /** @param {boolean} refused whether a key was sent */
  constructor(refused) {
    super('a key is needed');
    this.refused = refused;
  }
}

/**
 * @param {import('./keys.js').KeyName} keyName
 * @param {string} path below /api
 * @param {RequestInit} init
 * @param {number} timeout in milliseconds
 */
async function call(keyName, path, init, timeout) {
  const url = new URL(`/api/${path}`, location.origin);
  if (param('service')) url.searchParams.set('service', param('service'));
  const key = keys.get(keyName);
  const headers = { ...init.headers, ...(key && { 'x-functions-key': key }) };
  let response, body;
  try {
    // A redirect would carry the key along to wherever it led.
    response = await fetch(url, { ...init, headers, redirect: 'error', signal: AbortSignal.timeout(timeout) });
    body = await response.text();
  } catch (cause) {
    throw new Error('the app did not answer', { cause });
  }
  if (response.status === 401) {
    if (keys.get(keyName) === key) keys.drop(keyName);
    throw new KeyNeeded(key !== null);
  }
  if (response.ok) return JSON.parse(body);
  const isProblem = response.headers.get('Content-Type')?.startsWith('application/problem+json');
  throw new Error(isProblem ? JSON.parse(body).detail : `the app answered with status ${response.status}`);
}

/** @type {(path: string, timeout?: number) => Promise<any>} */
export const get = (path, timeout = patience) => call('api', path, {}, timeout);

/** @type {(action: string, body?: object) => Promise<any>} */
export const control = (action, body) =>
  call('control', `control/${action}`, { method: 'PUT', headers: { 'Indexpacer-Actor': 'dashboard' }, body: JSON.stringify(body) }, longPatience);

/** @type {Map<string, {version?: string, answer: Promise<any>}>} */
const answers = new Map();

/**
 * @param {string} path
 * @param {string} [version]
 * @param {number} [timeout]
 */
function remember(path, version, timeout) {
  const answer = get(path, timeout);
  const key = `${param('service')} ${path}`;
  answers.set(key, { version, answer });
  answer.catch(() => answers.delete(key));
  return answer;
}

/**
 * Asks now for what getOnce is about to want, whatever its version turns out to be.
 * @param {string} path
 */
export const prefetch = (path) => void remember(path);

/**
 * Like get, but asks again only when the version has changed or the call failed.
 * @param {string} path
 * @param {string} version
 * @param {number} [timeout]
 */
export function getOnce(path, version, timeout) {
  const entry = answers.get(`${param('service')} ${path}`);
  return entry && (entry.version ??= version) === version ? entry.answer : remember(path, version, timeout);
}

/**
 * The timeline, which grows only with each tick.
 * @param {Status} status
 * @param {string} [day] YYYY-MM-DD; today if absent
 * @returns {Promise<Timeline>}
 */
export const getTimeline = (status, day) => getOnce(day ? `timeline?day=${day}` : 'timeline', `${status.heartbeat}`);
