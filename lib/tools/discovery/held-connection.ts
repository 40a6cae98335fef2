import {
  bearerCredential,
  connectionRow,
  credentialFrom,
  openSecrets,
  type Credential,
} from "../../providers/credentials";
import { openTokens } from "../../providers/oauth/tokens";
import type { Provider } from "../../providers/tenant-setup";
import type { Keys } from "../../store/keys";
import type { SealedKey } from "./scope";
import type { ConnectionRow } from "./scope-rows";

/** A member's connection, which is decrypted when that is first needed. */
export class HeldConnection {
  /** What it last came to, so that calls do not each build it again. */
  #opened: { readonly provider: Provider; readonly credential: Credential | undefined } | undefined;

  constructor(
    private readonly keys: Keys,
    readonly row: ConnectionRow,
  ) {}

  /**
   * An overlay that a key obtained shows that it fits the provider, since any change on which that depends deletes
   * the overlay. So a list needs no key opened. OAuth tokens always are, since their scopes bear on the list.
   */
  credentialFor(provider: Provider, hasOverlay: boolean): Credential | SealedKey | undefined {
    if (this.#opened?.provider === provider) return this.#opened.credential;
    const maySkip = hasOverlay && provider.definition.auth.type !== "oauth";
    return maySkip ? { open: () => this.#open(provider) } : this.#open(provider);
  }

  #open(provider: Provider): Credential | undefined {
    if (this.#opened?.provider !== provider) this.#opened = { provider, credential: this.#decrypt(provider) };
    return this.#opened.credential;
  }

  #decrypt(provider: Provider): Credential | undefined {
    const { keys, row } = this;
    const secrets = openSecrets(keys, row.secrets, connectionRow(row));
    if (provider.definition.auth.type !== "oauth") return credentialFrom(provider, secrets);
    if (!row.oauth || secrets?.origin !== provider.origin) return undefined;
    const tokens = openTokens(keys, row.id, row.oauth.sealed);
    return tokens && bearerCredential(tokens, row.oauth.wantedScopes);
  }
}
