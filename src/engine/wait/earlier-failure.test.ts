import { expect, test } from 'vitest';
import { graceForEarlierFailure } from './earlier-failure.js';

function deployment(observedGeneration, lastUpdateTime?) {
  const conditions = lastUpdateTime ? [{ type: 'Progressing', status: 'False', lastUpdateTime }] : [];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'a', generation: 2 },
    spec: { progressDeadlineSeconds: 60 },
    status: { observedGeneration, conditions },
  };
}

function widget(generation, phase) {
  return { apiVersion: 'a.test/v1', kind: 'Widget', metadata: { name: 'a', generation }, status: { phase } };
}

const job = { ...widget(2, 'Failed'), apiVersion: 'batch/v1', kind: 'Job' };
const written = { isWritten: true, hasRunChanged: true };
const othersWritten = { isWritten: false, hasRunChanged: true };
const noneWritten = { isWritten: false, hasRunChanged: false };

test.each([
  ['a deadline that passed during the wait', deployment(1), deployment(2, 'late'), written, undefined],
  ['a deadline that passed again', deployment(1, 'early'), deployment(2, 'late'), written, undefined],
  ['the deadline of the version before', deployment(1, 'early'), deployment(2, 'early'), written, 60_000],
  ['the same, written by an earlier run', deployment(1, 'early'), deployment(2, 'early'), noneWritten, 60_000],
  ['an old deadline, and a write elsewhere', deployment(2, 'early'), deployment(2, 'early'), othersWritten, 60_000],
  ['an old deadline, and no write', deployment(2, 'early'), deployment(2, 'early'), noneWritten, 0],
  ['the status of an updated custom resource', widget(2, 'Failed'), widget(2, 'Failed'), written, 20_000],
  ['a new status', widget(2, 'Failed'), widget(2, 'Error'), written, undefined],
  ['a new custom resource', widget(1, 'Failed'), widget(1, 'Failed'), written, undefined],
  ['an unchanged custom resource', widget(2, 'Failed'), widget(2, 'Failed'), othersWritten, undefined],
  ['a Job', job, job, written, undefined],
])('%s', (_, before, object, run, expected) => {
  expect(graceForEarlierFailure(object, { before, ...run })).toBe(expected);
});
