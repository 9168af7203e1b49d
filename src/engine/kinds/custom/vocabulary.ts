/** What the words that operators use in phases, reasons and condition types say about an object. */

export type Meaning = 'working' | 'unfinished' | 'broken' | 'paused';

function wordSet(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}

const BROKEN = wordSet(`
  aborted abnormal backoff blocked broken canceled cancelled conflict conflicted crash crashed critical declined degraded denied disconnected err
  error errored errors exceeded expired fail failed failing failure failures fatal faulted faulty forbidden incompatible
  insufficient invalid lost misconfigured offline orphan orphaned red refused rejected stalled stuck terminal timedout timeout
  unauthorized unavailable unhealthy unreachable unready unrecoverable unschedulable unsuccessful
`);

const UNFINISHED = wordSet(`
  applying awaiting bootstrapping building cloning configuring connecting creating deleting deploying expanding
  finalising finalizing importing initialising initializing inprogress installing issuing launching migrating modifying
  pending preparing processing progressing promoting provisioning queued rebalancing reconciling reconfiguring
  recovering replacing resizing restarting restoring resuming retrying rolling scaling scheduling starting stopping submitted
  terminating updating upgrading waiting
`);

const PAUSED = wordSet('halted hibernated hibernating paused stopped suspended');

const WORKING = wordSet(`
  accepted admitted applied available bound complete completed compliant configured connected created deployed done established
  finished green healthy initialised initialized installed ok online operational passed programmed provisioned ready
  reconciled resolved running succeeded success successful successfully synced synchronized uptodate valid validated
`);

/** These say nothing alone, and something only after a negation. */
const EXPECTED = wordSet('allowed found permitted scheduled started');

const NEGATIONS = wordSet('no non not without');

/** `TLSNotReady`, `tls-not-ready` and `TLS_NOT_READY` are all `tls`, `not`, `ready`. A few phrases count as one word. */
function wordsOf(text: string): string[] {
  return (text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [])
    .join(' ')
    .toLowerCase()
    .replace(/\b(?:in progress|up to date|timed out|back off)\b/g, (phrase) => phrase.replaceAll(' ', ''))
    .replace(/\bout of (?:sync|date)\b/g, 'not uptodate')
    .replace(/\b(?:setting up|being \w+)\b/g, 'inprogress')
    .replace(/\bpartially (?=ready|available|applied)/g, 'not ')
    .replace(/\bfail over\b/g, 'failover')
    .split(' ');
}

function meaningOfWord(word: string, isNegated: boolean): Meaning | undefined {
  if (WORKING.has(word)) return isNegated ? 'unfinished' : 'working';
  if (isNegated && EXPECTED.has(word)) return 'unfinished';
  if (isNegated) return BROKEN.has(word) ? 'working' : undefined;
  if (BROKEN.has(word)) return 'broken';
  if (UNFINISHED.has(word)) return 'unfinished';
  return PAUSED.has(word) ? 'paused' : undefined;
}

function meanings(words: string[]): (Meaning | undefined)[] {
  return words.map((word, index) => meaningOfWord(word, NEGATIONS.has(words[index - 1] ?? '')));
}

/** The meaning of a phase, a state or a reason: that of its worst known word. */
export function meaningOfState(text: string): Meaning | undefined {
  // As part of a phrase, such as `NewReplicaSetAvailable`, these words say nothing.
  if (/^(?:new|init|missing)$/i.test(text)) return 'unfinished';
  const found = meanings(wordsOf(text));
  return (['broken', 'paused', 'unfinished', 'working'] as const).find((meaning) => found.includes(meaning));
}

/** Before a noun, these words still state a fact: `FailedScale`, `InvalidSpec`, `PendingRestart`, `ResolvedRefs`. */
const LEADING = wordSet('failed invalid pending resolved rolling scaling waiting');

/** Types that describe an ability or an offer, such as `ScalingLimited`, `DeletionBlocked` and `UpgradeAvailable`. */
const INFORMATIVE = /.(?:Active|Allowed|Blocked|Disabled|Enabled|Limited)$|(?:Update|Upgrade|Version)s?Available$/;

/**
 * What a condition of this type means when True. The last word decides, since earlier ones name the subject:
 * `ErrorPagesReady` reports no error, and `ProvisioningSucceeded` no work in progress.
 */
export function meaningOfConditionType(type: string): Meaning | undefined {
  if (INFORMATIVE.test(type)) return undefined;
  const words = wordsOf(type.replace(/^.*[./]/, '').replace(/(?<=.)(?:Condition|Occurred|Detected)$/, ''));
  const found = meanings(words);
  return found.at(-1) ?? (LEADING.has(words[0] ?? '') ? found[0] : undefined);
}
