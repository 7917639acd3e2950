// The API's bodies, and the console's own shared types, for the type check of its JavaScript.

// These come from Go, so a value that is misspelt or has no label fails the check.
type Constants = typeof import('../../internal/console/assets/constants.js');
type AuthKind = Constants['authKinds'][number];
type SegmentType = Constants['segmentTypes'][number];
type Period = Constants['periods'][number];
type Charset = Constants['charsets'][number];
type CheckAlgorithm = Constants['checkAlgorithms'][number];
type LedgerKind = Constants['ledgerKinds'][number];
type Workflow = keyof Constants['taskPaths'];
type TaskState = Constants['taskStates'][number];
type FeeStatus = Constants['feeStatuses'][keyof Constants['feeStatuses']];
type DocumentStatus = Constants['documentStatuses'][number];
type BusinessType = Constants['businessTypes'][number];
type Cause = Constants['causes'][number];

/** An integer beyond 2^53 arrives as a string. */
type Int = number | string;
type Params = Record<string, string>;

interface Segment {
  type: SegmentType; resetBy?: Period; algorithm?: CheckAlgorithm; over?: number[];
  [setting: string]: any;
}
interface Rule {
  ruleName: string; ruleCode: string; segments: Segment[]; id?: Int; version?: Int;
  [setting: string]: any;
}
interface Page<T> { list: T[]; total: number }
interface RequestValues { bizDate?: string; bizParams?: Params }
interface Preview { code: string; segments: string[] }
interface Batch { codes: string[]; replayed: boolean; voided: string[] }
interface Parsed {
  valid: boolean; reason: string; sequence: Int | null; resetKey: string; counterId: string;
  segments: string[]; version: Int;
}
interface Counter { resetKey: string; counterId: string; first: Int; last: Int; maxValue: Int; usedPercent: number }
interface Scope { ruleCode: string; resetKey: string; counterId: string }
interface Recipe { title: string; note?: string; rule: Rule; example: string }
interface Config { endpoint: string; auth: AuthKind; tenant: string }
interface Collision {
  code: string;
  requests: (RequestValues & { ruleCode: string; version: Int; sequence: Int })[];
  fix: { rule: Rule } | null;
}
interface Entry {
  kind: LedgerKind; counterId: string; first: Int; last: Int;
  code?: string; time?: Int; idempotencyKey?: string; by?: string; reason?: string;
  voided?: { time: Int; by: string; reason: string };
}
interface Audit {
  issued: Int; leased: Int; voided: Int; skipped: Int; unaccounted: Int;
  counters: { counterId: string; missing: { first: Int; last: Int }[] | null }[];
}

type Children = import('preact').ComponentChildren;
type Failure = Error & { code?: number; data?: any };
type FieldEvent = Event & { currentTarget: HTMLInputElement };
type Option = [value: string | number, label: string];
interface Load<T> { data?: T; error?: Failure; pending: boolean; reload: () => void }
interface Input {
  name: string; label: string; type?: string; hint?: string; placeholder?: string | number;
  options?: Option[]; required?: boolean; rare?: boolean;
}

interface CursorPage<T> { list: T[]; cursor: string }
interface TaskError { time: number; cause: Cause; reason: string }
interface Task {
  id: string; state: TaskState; attempts: number; errors: TaskError[]; updateTime: number;
  dueTime?: number; updater?: string; remark?: string;
}
interface BilledOrder {
  orderType: string; orderNo: string; feeStatus: FeeStatus; revision: number; taskId: string; createTime: number;
  billedRevision?: number; reason?: string;
}
interface BilledOrderDetail extends BilledOrder { documents: FeeDocument[]; data: unknown; billedData?: unknown }
interface FeeDocument {
  number: string; orderType: string; orderNo: string; feeType: string; amount: string;
  status: DocumentStatus; taskId: string; createTime: number; reason?: string;
}
interface Fee { feeType: string; amount: string; ruleCode: string; condition?: string }
interface Plan { orderType: string; fees: Fee[]; name?: string; webhook?: { url: string } }
interface Stream { ruleCode: string; every: string; delay: string }
interface Shop {
  shop: string; connector: unknown; streams: Record<string, Stream>;
  cursors: Record<string, { at: number; mode: string } | undefined>; name?: string; paused?: boolean;
}
interface ShopCounts {
  pulled: Record<string, number>; inFlight: Record<string, number>; failed: Record<string, number>;
  heldShipments: number; partial: boolean;
}
interface PulledOrder {
  shop: string; type: string; orderId: string; number: string; status: string; modified: number; pullTime: number;
}
interface Exchange { method: string; url: string; header: Params; status: number; reply: string; body?: string }
interface TrialResult { exchanges: Exchange[]; records: unknown[]; total: number; problems: string[] }
