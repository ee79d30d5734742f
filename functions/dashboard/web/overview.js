// The first page: how today stands.

import { actionButton } from './act.js';
import { getOnce, getTimeline, prefetch } from './api.js';
import { budgetChart } from './chart.js';
import { daysChart } from './days.js';
import { h } from './dom.js';
import { failedTable } from './failures.js';
import { capital, clock, count, duration, label, percent, plural, secondsBetween, until } from './format.js';
import { badge, bar, card, empty, heading, indexerLink, more, startRange, startsIn, table, tile } from './parts.js';
import { link } from './route.js';

export const shown = { waiting: 5, running: 8, consumers: 7, failed: 3, days: 14 };

/** @type {Page<[Timeline, Failures | undefined]>} */
export const overview = {
  title: 'Today',
  section: '',
  prefetch: () => prefetch('timeline'),
  load: (status) => Promise.all([
    getTimeline(status),
    status.failedRequests > 0 ? getOnce(`failures?limit=${shown.failed}`, `${status.heartbeat} ${status.failedRequests}`) : undefined,
  ]),
  view: (status, [timeline, failures]) => [
    heading(verdict(status.budget), resetNote(status), pauseAll(status)),
    tiles(status),
    h('div.columns', {},
      h('div.column', {},
        card("Today's budget", null, today(status, timeline)),
        card('Waiting', status.backlog.indexers > shown.waiting && reasons(status.backlog), waiting(status)),
        card('Failed requests', failures && more('All failures', link('failures')), failedTable(failures?.failed ?? [], status.now))),
      h('div.column', {},
        card('Running', rest(status.running.length, shown.running, link('indexers', { state: 'running' })), running(status)),
        card('Top consumers', more('All indexers', link('indexers', { sort: '-runtime' })), consumers(status)),
        card('Past days', more('History', link('history')), daysChart(timeline.days.slice(-shown.days))))),
  ],
};

/** @type {(total: number, limit: number, href: string) => Child} */
const rest = (total, limit, href) => total > limit && more(`All ${count(total)}`, href);

/** @param {Budget} budget */
function verdict(budget) {
  if (!budget.sampledAt) return 'Waiting for the first reading of the budget';
  if (!budget.known) return 'The budget is not known, so nothing starts';
  if (!budget.limited) return `${duration(budget.usedSeconds)} of runtime used today`;
  if (budget.remainingSeconds < 1) return "Today's budget is spent";
  return `${duration(budget.remainingSeconds)} of today's budget is left`;
}

/** @param {Status} status */
function resetNote({ budget, now }) {
  if (!budget.windowEnd) return 'It is read once a minute. Requests are taken meanwhile.';
  if (!budget.limited) return 'This service has no daily quota.';
  if (secondsBetween(now, budget.windowEnd) <= 0) return `The reset was due at ${clock(budget.windowEnd)} UTC, and has not been seen yet.`;
  return `It resets ${until(budget.windowEnd, now)}, at ${clock(budget.windowEnd)} UTC.${budget.ownBudget ? " The limit is your policy's dailyBudget." : ''}`;
}

/** @param {Status} status */
const pauseAll = ({ pauses, service }) => (pauses.some((p) => p.match === '*' && p.paused)
  ? actionButton('Resume all', { action: 'resume', indexer: '*' })
  : actionButton('Pause all', { action: 'pause', indexer: '*', warning: `No run will start on ${service} until you resume. Requests are still taken, and runs in flight go on.` }));

/** @param {Status} status */
function tiles({ budget, today: totals, running: runs, backlog, failedRequests }) {
  const hasQuota = budget.quotaSeconds > 0;
  const isFreeKnown = budget.limited && budget.known;
  return h('dl.tiles', {},
    tile('Used', budget.sampledAt ? duration(budget.usedSeconds) : '–', hasQuota ? `${percent(budget.usedSeconds, budget.quotaSeconds)} of ${duration(budget.quotaSeconds)}` : 'today'),
    tile('Free to start runs', isFreeKnown ? duration(budget.freeSeconds) : '–', `${duration(budget.reservedSeconds)} reserved`, isFreeKnown && budget.freeSeconds < 1 ? 'warn' : undefined),
    tile('Running', count(runs.length), `${plural(totals.runs ?? 0, 'run')} today`),
    tile('Waiting', count(backlog.indexers), plural(backlog.requests, 'request')),
    tile('Failed', count(failedRequests), failedRequests === 1 ? 'request' : 'requests', failedRequests ? 'bad' : undefined));
}

/** @type {(status: Status, timeline: Timeline) => Child} */
function today({ budget, backlog }, { samples, forecast = [] }) {
  const { windowBegin: begin, windowEnd: end, sampledAt: at } = budget;
  if (!begin || !end || !at) return empty('The chart begins with the first reading.');
  // The status can be newer than the timeline, by a sample or by a whole window.
  const past = samples.filter((p) => secondsBetween(begin, p.at) >= 0 && secondsBetween(p.at, at) > 0);
  return budgetChart({
    begin, end, quotaSeconds: budget.quotaSeconds,
    samples: [...past, { at, usedSeconds: budget.usedSeconds, reservedSeconds: budget.reservedSeconds, waiting: backlog.indexers }],
    forecast: forecast.filter((p) => secondsBetween(at, p.at) > 0),
  });
}

/** @type {(key: string, name: Child, figure: Child, share: number) => Element} */
const gauge = (key, name, figure, share) => h('li', { 'data-key': key }, name, h('span.amount', {}, figure), bar(share));

/** @param {Status} status */
function consumers({ consumers: list, budget }) {
  return [
    list.length === 0
      ? empty('No run has finished today.')
      : h('ol.gauges', {}, list.slice(0, shown.consumers).map((c) =>
        gauge(c.indexer, indexerLink(c.indexer), [h('span.quiet', {}, `${plural(c.runs, 'run')} · `), duration(c.seconds)], c.seconds / list[0].seconds))),
    budget.unattributedSeconds >= 60 && h('p.quiet.note', {}, `No known run explains another ${duration(budget.unattributedSeconds)}.`),
  ];
}

/** @param {Status} status */
function running({ running: runs, now }) {
  if (runs.length === 0) return empty('Nothing is running.');
  return h('ol.gauges', {}, runs.slice(0, shown.running).map((run) => {
    const elapsed = secondsBetween(run.since, now);
    const allowed = duration(run.estimateSeconds);
    const progress = elapsed > run.estimateSeconds ? `, past its ${allowed}` : ` of up to ${allowed}`;
    const note = run.outside ? ', started elsewhere' : progress;
    return gauge(run.indexer, indexerLink(run.indexer), [duration(elapsed), h('span.quiet', {}, note)], elapsed / Math.max(1, run.estimateSeconds));
  }));
}

/** @param {Status} status */
function waiting({ waiting: rows, now }) {
  if (rows.length === 0) return empty('Nothing is waiting.');
  /** @param {WaitStatus} wait */
  const note = (wait) => (rows[rows.indexOf(wait) - 1]?.detail === wait.detail
    ? `Its run should take up to ${duration(wait.costSeconds)}`
    : capital(wait.detail));
  return table([
    { name: 'Indexer', cell: (w) => [indexerLink(w.indexer), h('small', {}, plural(w.requests, 'request'))] },
    { name: 'Why', kind: 'prose', cell: (w) => [badge(w.reason), w.expedited && badge('expedited'), h('small', {}, note(w))] },
    { name: 'Waited', kind: 'number', cell: (w) => duration(secondsBetween(w.since, now)) },
    { name: 'Starts', kind: 'number', cell: (w) => [startsIn(w, now), h('small', {}, startRange(w, now))] },
  ], rows, (w) => w.indexer);
}

/**
 * The table has only those that start soonest, so this counts the reasons of all.
 * @param {Backlog} backlog
 */
function reasons(backlog) {
  return h('p.reasons', {},
    Object.entries(backlog.reasons).sort((a, b) => b[1] - a[1]).map(([reason, n]) =>
      h('a', { href: link('indexers', { q: label(reason), sort: 'starts' }), 'data-key': reason }, badge(reason, ` ${count(n)}`))),
    rest(backlog.indexers, shown.waiting, link('indexers', { state: 'waiting', sort: 'starts' })));
}
