const POWERS: Record<string, number> = { n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** The approximate value of a quantity such as `500m` or `1Gi`, or `undefined` if it is none. */
export function quantityValue(quantity: unknown): number | undefined {
  if (typeof quantity !== 'string') return typeof quantity === 'number' ? quantity : undefined;
  const [, amount, binary, exponent, suffix = ''] =
    /^([+-]?(?:\d+\.?\d*|\.\d+))(?:([KMGTPE])i|[eE]([+-]?\d+)|([numkMGTPE]?))$/.exec(quantity) ?? [];
  if (amount === undefined) return undefined;
  return binary
    ? Number(amount) * 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : Number(`${amount}e${exponent ?? POWERS[suffix]}`);
}
