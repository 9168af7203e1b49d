import { chmodSync } from 'node:fs';
import { packageFile } from '../src/objects/installation.js';

chmodSync(packageFile('dist', 'cli', 'main.js'), 0o755);
