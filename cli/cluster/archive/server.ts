// The client of cronward-server, which it reaches through the API server's service proxy.
import { buffer } from "node:stream/consumers";
import {
  ROUTES,
  SERVER,
  type ArchivedAction,
  type ArchivedGap,
  type ArchivedRun,
  type ArchiveHealth,
  type HistoryQuery,
  type LogQuery,
  type Page,
} from "../../../core/archive/reading.js";
import { InputError, messageOf } from "../../../core/errors.js";
import { asSentence } from "../../../core/text.js";
import { ApiError, hasCode } from "../../../kube/api-error.js";
import type { Query } from "../../../kube/client.js";
import { keyOf, pathsOf } from "../../../kube/resources.js";
import type { ArchiveOptions } from "../../options.js";
import type { Cluster } from "../cluster.js";
import { findOperatorNamespace } from "../installation.js";
import { AccountToken, type Account } from "./token.js";
import { ArchiveTrouble } from "./trouble.js";

interface Rows {
  verdicts: ArchivedRun;
  actions: ArchivedAction;
  gaps: ArchivedGap;
}

/** Its calls reject with an ArchiveTrouble, or with an InputError for a query that the server cannot read. */
export class ArchiveServer {
  private readonly token: AccountToken;

  private constructor(
    private readonly cluster: Cluster,
    private readonly namespace: string,
    private readonly account: Account,
  ) {
    this.token = new AccountToken(cluster.client, account);
  }

  /** Whether there is one shows only at the first call. */
  static async of(cluster: Cluster, options: ArchiveOptions): Promise<ArchiveServer> {
    const namespace = await findOperatorNamespace(cluster, options);
    const { serviceAccount: named } = options;
    const account = named
      ? { namespace: named.namespace ?? cluster.namespace, name: named.name }
      : { namespace, name: SERVER.reader };
    return new ArchiveServer(cluster, namespace, account);
  }

  async page<Kind extends keyof Rows>(kind: Kind, query: HistoryQuery): Promise<Page<Rows[Kind]>> {
    const body = await this.read(ROUTES[kind], { ...query, verdicts: query.verdicts?.join() }).catch((error: unknown) =>
      this.blame(error),
    );
    return JSON.parse(body.toString()) as Page<Rows[Kind]>;
  }

  /** Newest first. A page is asked for only when the one before has been taken. */
  async *pages<Kind extends keyof Rows>(kind: Kind, query: HistoryQuery): AsyncGenerator<Rows[Kind][]> {
    let after: string | undefined;
    do {
      const page: Page<Rows[Kind]> = await this.page(kind, { ...query, after });
      yield page.items;
      after = page.next;
    } while (after);
  }

  async newest<Kind extends keyof Rows>(kind: Kind, query: HistoryQuery): Promise<Rows[Kind] | undefined> {
    for await (const [row] of this.pages(kind, { ...query, limit: 1 })) if (row) return row;
    return undefined;
  }

  /** `missing` says why there is none. */
  log(query: LogQuery): Promise<{ content: Buffer } | { missing: string }> {
    return this.read(ROUTES.log, { ...query }).then(
      (content) => ({ content }),
      (error: unknown) =>
        hasCode(error, 404) && !error.isStatus ? { missing: asSentence(error.message) } : this.blame(error),
    );
  }

  private async read(route: string, query: Query): Promise<Buffer> {
    const token = await this.token.current().catch(async (error: unknown) => {
      // Without an archive there is no reader either, and no other account would help.
      const isAbsent = error instanceof ArchiveTrouble && !(await archiveHealth(this.cluster, this.namespace));
      throw isAbsent ? noArchiveIn(this.namespace) : error;
    });
    const serviceHeaders = { [SERVER.tokenHeader]: token };
    const body = await this.cluster.client.open("GET", proxyPath(this.namespace, route), { query, serviceHeaders });
    return buffer(body).catch((error: unknown) => {
      throw new ArchiveTrouble("Down", `The archive's answer broke off: ${asSentence(messageOf(error))}`);
    });
  }

  private blame(error: unknown): never {
    if (!(error instanceof ApiError)) throw error;
    if (meansNoArchive(error)) throw noArchiveIn(this.namespace);
    if (error.isStatus) throw error.code === 401 ? error : serverDown(this.namespace, error);
    const said = asSentence(error.message);
    if (error.code === 400) throw new InputError(said);
    if (error.code === 401 || error.code === 403) {
      throw new ArchiveTrouble("Refused", `The archive refuses the service account ${keyOf(this.account)}: ${said}`);
    }
    throw error.code === 504
      ? new ArchiveTrouble("TimeLimit", `The archive gave up: ${said}`)
      : new ArchiveTrouble("Down", `The archive cannot be read just now: ${said}`);
  }
}

/** `undefined` where there is no archive. It takes no token. */
export async function archiveHealth(
  { client }: Cluster,
  operatorNamespace: string,
): Promise<ArchiveHealth | undefined> {
  try {
    return await client.get<ArchiveHealth>(proxyPath(operatorNamespace, ROUTES.health), { serviceHeaders: {} });
  } catch (error) {
    if (!(error instanceof ApiError) || error.code === 401) throw error;
    if (error.code === 403 || meansNoArchive(error)) return undefined;
    throw serverDown(operatorNamespace, error);
  }
}

function proxyPath(namespace: string, route: string): string {
  return `${pathsOf("v1", "services")(namespace)}/${SERVER.name}:${SERVER.port}/proxy${route}`;
}

/** Without one, a server for the dashboard lacks the routes, and a tenant lacks the Role that opens the proxy. */
function meansNoArchive({ code, isStatus }: ApiError): boolean {
  return code === 404 || (code === 403 && isStatus);
}

function noArchiveIn(namespace: string): ArchiveTrouble {
  return new ArchiveTrouble("NoArchive", `There is no archive in the namespace ${namespace}.`);
}

function serverDown(namespace: string, { message }: ApiError): ArchiveTrouble {
  return new ArchiveTrouble("Down", `${SERVER.name} in the namespace ${namespace} is down: ${asSentence(message)}`);
}
