/** Pulumi's assets, which charts accept as values files. */

export class FileAsset {
  readonly path: string | Promise<string>;

  constructor(path: string | Promise<string>) {
    this.path = path;
  }
}

export class StringAsset {
  readonly text: string | Promise<string>;

  constructor(text: string | Promise<string>) {
    this.text = text;
  }
}

export type Asset = FileAsset | StringAsset;
