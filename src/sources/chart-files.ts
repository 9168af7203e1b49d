import { decodeText } from '../base/text.js';
import { readTree } from '../binaries/tree.js';

/** Some text files of a chart's folder or archive, by their paths within the chart. */
export async function readChartFiles(chart: string, wanted: RegExp): Promise<Map<string, string>> {
  return new Map([...(await readTree(chart, wanted))].map(([path, bytes]) => [path, decodeText(bytes, path)]));
}
