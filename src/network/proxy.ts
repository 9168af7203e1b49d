import { BlockList, isIP } from 'node:net';
import type { Environment } from '../base/environment.js';
import { KubelatheError } from '../base/errors.js';

export const PROXY_SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];

/** A URL's host as `net.connect` wants it: an IPv6 address has no brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  if (url.port) return Number(url.port);
  return { 'https:': 443, 'http:': 80 }[url.protocol] ?? 1080;
}

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for a URL. As in kubectl, loopback never has one. */
export function proxyFromEnvironment(target: URL, env: Environment): URL | undefined {
  const variable = target.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = env[variable] || env[variable.toLowerCase()];
  const exemptions = `localhost,127.0.0.0/8,::1,${env.NO_PROXY || env.no_proxy || ''}`.toLowerCase().split(',');
  if (!value || exemptions.some((entry) => exempts(entry.trim(), target))) return undefined;
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (!proxy || !PROXY_SCHEMES.includes(proxy.protocol)) {
    throw new KubelatheError('usage', `${variable} is not an http, https or socks5 URL`);
  }
  return proxy;
}

function exempts(entry: string, target: URL): boolean {
  if (entry === '*') return true;
  const host = hostOf(target);
  const [address = '', prefix] = entry.split('/');
  if (isIP(address)) return inSubnet(host, address, prefix);
  const [, name = '', port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (!name || (port && Number(port) !== portOf(target))) return false;
  const domain = name.replace(/^\*(?=\.)/, '');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inSubnet(host: string, address: string, prefix: string | undefined): boolean {
  const [family, bits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const length = Number(prefix ?? bits);
  if (isIP(host) !== isIP(address) || !Number.isInteger(length) || length < 0 || length > bits) return false;
  const subnet = new BlockList();
  subnet.addSubnet(address, length, family);
  return subnet.check(host, family);
}
