import { readFileSync } from 'node:fs';
import { stack } from 'kubelathe';
import { ConfigMap } from 'kubelathe/api/core/v1';
import { tier } from './tier.js';

/** A guestbook: web servers that write to one Redis leader and read from its followers. */
export default stack({
  name: 'guestbook',
  namespace: 'guestbook',
  objects: [
    tier({ name: 'redis-leader', image: 'redis:7.4', port: 6379, replicas: 1 }),
    tier({
      name: 'redis-follower',
      image: 'redis:7.4',
      port: 6379,
      replicas: 2,
      args: ['--replicaof', 'redis-leader', '6379'],
    }),
    ConfigMap({
      metadata: { name: 'frontend' },
      data: { 'index.php': readFileSync(new URL('index.php', import.meta.url), 'utf8') },
    }),
    tier({
      name: 'frontend',
      image: 'php:8.3-apache',
      port: 80,
      replicas: 3,
      files: { configMap: 'frontend', folder: '/var/www/html' },
      exposure: 'LoadBalancer',
    }),
  ],
});
