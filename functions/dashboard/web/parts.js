// The pieces that several pages are made of.

import { h, svg } from './dom.js';
import { clock, label, moment, until } from './format.js';
import { link } from './route.js';

/** @type {(title: string, lead?: Child, aside?: Child) => Element} */
export const heading = (title, lead, aside) =>
  h('div.heading', {}, h('div', {}, h('h1', {}, title), lead && h('p.quiet', {}, lead)), aside && h('div.buttons', {}, aside));

/** @type {(title: string, aside: Child, ...body: Child[]) => Element} */
export const card = (title, aside, ...body) =>
  h('section.card', { 'data-key': title, 'aria-label': title }, h('div.card-head', {}, h('h2', {}, title), aside), body);

/** @param {string} text */
export const empty = (text) => h('p.empty', {}, text);

/** @type {(name: string, value: string, note: Child, tone?: string) => Element} */
export const tile = (name, value, note, tone) =>
  h('div.tile', { 'data-tone': tone }, h('dt', {}, name), h('dd.figure', {}, value), h('dd.quiet', {}, note));

/** @param {string} name */
export const indexerLink = (name) => h('a.name', { href: link(`indexers/${encodeURIComponent(name)}`) }, name);

/** @type {(text: string, href: string) => Element} */
export const more = (text, href) => h('a.more', { href }, text);

/** @type {Record<string, string[]>} */
const tones = {
  good: ['success', 'due'],
  busy: ['running'],
  warn: ['waiting', 'no_budget', 'after_reset', 'budget_held', 'daily_cap', 'capped', 'quota_spent', 'failed_items'],
  bad: ['failed', 'run_failed', 'never_advances', 'budget_unknown', 'disabled', 'unknown_indexer', 'backing_off', 'refused'],
};

/**
 * @param {string} code a state, a reason, a cause or an outcome
 * @param {string} [suffix]
 */
export const badge = (code, suffix) =>
  h('span.badge', { 'data-tone': Object.keys(tones).find((tone) => tones[tone].includes(code)) }, label(code), suffix);

/** @param {number} share from 0 to 1 */
export const bar = (share) =>
  svg('svg.bar', { 'aria-hidden': 'true' }, svg('rect', { width: `${100 * Math.min(1, Math.max(0, share))}%`, height: '100%', rx: 2 }));

/** @type {(wait: {estimatedStart?: string}, now: string) => string} */
export const startsIn = (wait, now) => (wait.estimatedStart ? until(wait.estimatedStart, now) : 'unknown');

/** @type {(wait: WaitStatus, now: string) => string} */
export function startRange({ earliestStart, latestStart, estimatedStart }, now) {
  if (!estimatedStart) return '';
  const [from, to] = [earliestStart ?? estimatedStart, latestStart ?? estimatedStart];
  /** @type {(time: string, before: string) => string} */
  const after = (time, before) => (time.slice(0, 10) === before.slice(0, 10) ? clock(time) : moment(time));
  return `${after(from, now)}${moment(to) === moment(from) ? '' : `–${after(to, from)}`} UTC`;
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} name
 * @property {(row: Row) => Child} cell
 * @property {'number' | 'prose'} [kind]
 * @property {Child} [head] shown in place of the name
 * @property {string} [sorted] the value of aria-sort
 */

/**
 * A table, whose rows become small cards on a phone. The first column names the row.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string} key
 */
export function table(columns, rows, key) {
  return h('table', {},
    h('thead', {}, h('tr', {}, columns.map((c) => h('th', { scope: 'col', class: c.kind, 'aria-sort': c.sorted }, c.head ?? c.name)))),
    h('tbody', {}, rows.map((row) => h('tr', { 'data-key': key(row) }, columns.map((c, i) =>
      (i === 0 ? h('th', { scope: 'row' }, c.cell(row)) : h('td', { class: c.kind, 'data-label': c.name }, c.cell(row))))))));
}
