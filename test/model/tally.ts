/** Counts how often each thing ended in each way, in several tables. */
export class Tally {
  tables = { steps: {}, faults: {}, events: {} };

  count(table, subject, outcome) {
    const row = (this.tables[table][subject] ??= {});
    row[outcome] = (row[outcome] ?? 0) + 1;
  }

  total(table) {
    return sum(Object.values(this.tables[table]).flatMap(Object.values));
  }

  toString() {
    const line = ([subject, row]) => {
      const outcomes = Object.entries(row).toSorted(([, a], [, b]) => b - a);
      return `  ${subject}: ${outcomes.map(([outcome, n]) => `${n} ${outcome}`).join(', ')}`;
    };
    return Object.entries(this.tables)
      .flatMap(([table, rows]) => [`${this.total(table)} ${table}`, ...Object.entries(rows).map(line).toSorted()])
      .join('\n');
  }
}

function sum(numbers) {
  return numbers.reduce((a, b) => a + b, 0);
}
