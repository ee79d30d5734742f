// One indexer: why it is not searchable yet, and what can be done about it.

import { actionButton } from './act.js';
import { get } from './api.js';
import { h } from './dom.js';
import { ago, count, duration, moment, plural, secondsBetween } from './format.js';
import { stateOf } from './indexers.js';
import { badge, card, empty, heading, startRange, startsIn, table, tile } from './parts.js';

const runsShown = 20;

/**
 * @param {string} name as in the address
 * @returns {Page<[Explanation, {runs: Run[]}]>}
 */
export function indexer(name) {
  const path = `indexers/${encodeURIComponent(name)}`;
  return {
    title: name,
    section: 'indexers',
    load: () => Promise.all([get(path), get(`${path}/runs?limit=${runsShown}`)]),
    view: ({ now }, [ix, { runs }]) => (ix.unknown ? [heading(ix.indexer, ''), story(ix)] : [
      heading(ix.indexer, [stateOf(ix), ix.tenant !== ix.indexer && ` Tenant ${ix.tenant}`], actions(ix)),
      story(ix),
      h('dl.tiles', {},
        tile('Next run', ix.wait ? startsIn(ix.wait, now) : '–', ix.wait ? startRange(ix.wait, now) : 'none is planned'),
        tile('Unserved requests', count(ix.requests), `${count(ix.failedRequests ?? 0)} failed`),
        tile('Runtime today', duration(ix.seconds), `in ${plural(ix.runs, 'run')}`),
        tile('Searchable up to', ix.servedThrough ? ago(ix.servedThrough, now) : '–', ix.servedThrough ? `${moment(ix.servedThrough)} UTC` : 'no run has served it')),
      card('Latest runs', null, runs.length > 0 ? runTable(runs) : empty('No finished run is on record.')),
      ix.rule && card('Its rule in the policy', null,
        h('dl.rule', {}, Object.entries(ix.rule).map(([key, value]) => h('div', {}, h('dt.quiet', {}, key), h('dd', {}, h('code', {}, value)))))),
    ]),
  };
}

/** @param {Explanation} ix */
const story = (ix) => h('section.card.story', { 'aria-label': 'Explanation' }, ix.story.map((sentence) => h('p', {}, withCommands(sentence))));

/** @param {string} sentence quotes a command in backticks */
const withCommands = (sentence) => sentence.split(/`(indexpacer [^`]+)`/).map((part, i) => (i % 2 ? h('code', {}, part) : part));

/** @param {Explanation} ix */
function actions({ indexer: name, failed, wait, paused, requests }) {
  return [
    failed && actionButton('Retry', { action: 'retry', indexer: name }),
    wait && !wait.expedited && actionButton('Expedite', { action: 'expedite', indexer: name }),
    actionButton(paused ? 'Resume' : 'Pause', { action: paused ? 'resume' : 'pause', indexer: name }),
    requests > 0 && actionButton('Cancel requests', {
      action: 'cancel', indexer: name,
      warning: `${plural(requests, 'request')} for ${name} will fail. Retry brings them back. A run in flight cannot be stopped.`,
    }),
  ];
}

/** @param {Run[]} runs */
const runTable = (runs) => table([
  { name: 'Started (UTC)', cell: (run) => [moment(run.start), run.outside && h('small', {}, 'started elsewhere')] },
  { name: 'Result', kind: 'prose', cell: result },
  { name: 'Took', kind: 'number', cell: (run) => duration(secondsBetween(run.start, run.end)) },
  { name: 'Items', kind: 'number', cell: (run) => count(run.items) },
], runs, (run) => run.start);

/** @param {Run} run */
const result = ({ outcome, message, failedItems = 0, errors = [] }) => [
  badge(outcome),
  failedItems > 0 && badge('failed_items'),
  message && h('small', {}, message),
  failedItems > 0 && h('details', {},
    h('summary', {}, `Show ${errors.length < failedItems ? `${errors.length} of ` : ''}${plural(failedItems, 'failed item')}`),
    errors.map((item) => h('small', {}, h('code', {}, item.key), ' ', item.message))),
];
