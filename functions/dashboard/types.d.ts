// The parts of the API's bodies that the page reads. Times are RFC 3339 text.

interface Totals { requests?: number; runs?: number; unmatched?: number }

interface Status {
  service: string;
  now: string;
  heartbeat?: string;
  budget: Budget;
  today: Totals;
  running: RunStatus[];
  /** Only the first few. */
  waiting: WaitStatus[];
  backlog: Backlog;
  consumers: { indexer: string; seconds: number; runs: number }[];
  failedRequests: number;
  pauses: { match: string; paused: boolean }[];
  unmatchedBlobs: string[];
}

interface Backlog { indexers: number; requests: number; reasons: Record<string, number> }

interface Budget {
  known: boolean;
  trouble?: string;
  sampledAt?: string;
  windowBegin?: string;
  windowEnd?: string;
  limited: boolean;
  ownBudget: boolean;
  quotaSeconds: number;
  usedSeconds: number;
  remainingSeconds: number;
  reservedSeconds: number;
  freeSeconds: number;
  unattributedSeconds: number;
}

interface RunStatus { indexer: string; since: string; estimateSeconds: number; requests: number; outside: boolean }

interface WaitStatus {
  indexer: string;
  requests: number;
  since: string;
  reason: string;
  detail: string;
  estimatedStart?: string;
  earliestStart?: string;
  latestStart?: string;
  costSeconds: number;
  expedited?: boolean;
}

interface IndexerStatus {
  indexer: string;
  tenant: string;
  state: string;
  paused?: boolean;
  requests: number;
  failedRequests?: number;
  reason?: string;
  estimatedStart?: string;
  seconds: number;
  runs: number;
  lastStart?: string;
  servedThrough?: string;
}

interface Explanation extends IndexerStatus {
  unknown?: boolean;
  story: string[];
  wait?: WaitStatus;
  failed?: FailedRequests;
  rule?: Record<string, string | number>;
}

interface Run {
  start: string;
  end: string;
  outcome: string;
  outside?: boolean;
  items: number;
  failedItems?: number;
  message?: string;
  errors?: { key: string; message: string }[];
}

interface Point { at: string; usedSeconds: number; reservedSeconds?: number; waiting?: number }
interface Day extends Totals { begin: string; end: string; quotaSeconds: number; usedSeconds: number; ownSeconds: number }
interface Timeline { samples: Point[]; forecast?: Point[]; days: Day[] }

interface FailedRequests { indexer: string; requests: number; failedAt: string; cause: string; detail: string }
interface Failures { failed: FailedRequests[]; rejected: { messageId: string; enqueued: string; detail: string }[] }
interface Action { at: string; action: string; target?: string; by?: string; result?: string }

interface Cost { dailyRuntimeSeconds: number; dailySavingSeconds?: number }
interface Subject extends Cost { name: string; evidence: string; change?: string }
interface Finding extends Cost { kind: string; title: string; change: string; reference: string; count: number; subjects: Subject[] }
interface Advice { generatedAt: string; indexers: number; examined: number; dailyRuntimeSeconds: number; notes: string[]; findings: Finding[] }

// The page's own types.

type Child = Node | string | number | false | null | undefined | Child[];

interface Page<Data> {
  title: string;
  /** The link of the navigation that it lies under. */
  section: string;
  /** What to say until the data has come. */
  loading?: string;
  /** Starts calls that need not wait for the status, when the tab opens on this page. */
  prefetch?(): void;
  load(status: Status): Promise<Data>;
  view(status: Status, data: Data): Child;
}
