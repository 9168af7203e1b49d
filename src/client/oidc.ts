/** The `oidc` auth-provider: its ID token is used until it expires, and is then refreshed and saved to the kubeconfig. */

import { KubelatheError, messageOf } from '../base/errors.js';
import { fieldAt } from '../objects/object.js';
import type { OidcProvider } from './access.js';
import type { Credential } from './exec-plugin.js';
import { setKubeconfigFields, withKubeconfigLock } from './kubeconfig-edit.js';
import { Section } from './kubeconfig-file.js';
import { Issuer } from './oidc-issuer.js';

/** A token counts as expired this much sooner, in case clocks differ. */
const EXPIRY_MARGIN = 10_000;

/**
 * An issuer may accept each refresh token only once. So the token is spent only under the kubeconfig's lock, with the
 * file known to be writable, and `signal` does not end a refresh that has begun.
 */
export async function oidcCredential(provider: OidcProvider, signal: AbortSignal): Promise<Credential> {
  const known = latestConfig(provider);
  const usable = unexpired(known);
  if (usable) return usable;
  try {
    if (!known.text('refresh-token')) throw new Error('the kubeconfig has no refresh-token');
    const issuer = await Issuer.discover(known, provider.env, signal);
    return await withKubeconfigLock(known.file, signal, async () => {
      const { config, path } = storedConfig(provider);
      const refreshedByAnother = unexpired(config);
      if (refreshedByAnother) return refreshedByAnother;
      const { idToken, refreshToken } = await issuer.refresh(config.text('refresh-token') ?? '');
      setKubeconfigFields(config.file, path, { 'refresh-token': refreshToken, 'id-token': idToken });
      if (!idToken)
        throw new Error('the issuer sent no id_token, as happens after a sign-in without the scope "openid"');
      return credentialOf(idToken);
    });
  } catch (cause) {
    const message = `cannot refresh the OIDC token of the user "${provider.user}": ${messageOf(cause)}`;
    const hint = (cause instanceof KubelatheError && cause.hint) || 'If the session has ended, sign in again.';
    throw new KubelatheError('credentials-failed', message, { location: { file: known.file }, hint, cause });
  }
}

/** kubectl or another client may have refreshed the tokens. The file may also be gone, as a temporary one is. */
function latestConfig(provider: OidcProvider): Section {
  try {
    return storedConfig(provider).config;
  } catch {
    return provider.config;
  }
}

function storedConfig({ user, config: original }: OidcProvider): { config: Section; path: (string | number)[] } {
  const root = Section.read(original.file);
  const users = root.sections('users');
  const index = users.findIndex((entry) => entry.text('name') === user);
  const config = users[index]?.section('user')?.section('auth-provider')?.section('config');
  // The name may since have been given to a user of another issuer or client, whose tokens are not for this cluster.
  if (!config || ['idp-issuer-url', 'client-id'].some((name) => config.text(name) !== original.text(name)))
    return root.fail('no longer has this user with this issuer');
  return { config, path: ['users', index, 'user', 'auth-provider', 'config'] };
}

function unexpired(config: Section): Credential | undefined {
  const token = config.text('id-token')?.trim();
  const credential = token ? credentialOf(token) : undefined;
  return credential && Date.now() < credential.expires ? credential : undefined;
}

/** A token whose expiry cannot be read is left for the API server to judge. */
function credentialOf(token: string): Credential {
  try {
    const seconds = Number(fieldAt(JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()), 'exp'));
    return { token, expires: Number.isNaN(seconds) ? Infinity : seconds * 1000 - EXPIRY_MARGIN };
  } catch {
    return { token, expires: Infinity };
  }
}
