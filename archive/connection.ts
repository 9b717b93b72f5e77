// One connection to the database, which can be cut at any moment.
import pg from "pg";
import { ArchiveError } from "../core/archive/writing.js";
import { SECOND } from "../core/time.js";
import { addressIn, type Address } from "./address.js";
import { connectionFailure, queryFailure, QueryTimeout, sqlStateOf } from "./failures.js";

/** Runs SQL in a transaction, and gives its rows. Without values it may be several statements, of which the last counts. */
export type Query = <Row extends object>(sql: string, values?: unknown[]) => Promise<Row[]>;

export interface Deadline {
  limitMs: number;
  signal: AbortSignal;
}

const NOT_AUTHORIZED = "28000";

export class Connection {
  private readonly client: pg.Client;
  /** pg tells of a connection that ends between two statements only in an event. */
  private loss?: Error;

  /** Reads the Secret anew, so that a rotated password needs no restart. */
  static async open(secretFolder: string, deadline: Deadline): Promise<Connection> {
    const address = await addressIn(secretFolder);
    try {
      return await Connection.negotiate(address, deadline);
    } catch (error) {
      const cause = deadline.signal.aborted ? `no answer within ${deadline.limitMs / SECOND} s` : error;
      throw connectionFailure(cause, address.password);
    }
  }

  /** Like libpq with sslmode=prefer, it tries again without TLS. */
  private static async negotiate(address: Address, deadline: Deadline): Promise<Connection> {
    try {
      return await new Connection(address).connect(deadline);
    } catch (error) {
      const isRefused = sqlStateOf(error) === NOT_AUTHORIZED;
      if (!address.isTlsOptional || !(isRefused || /does not support SSL/.test(String(error)))) throw error;
      return new Connection({ ...address, tls: false }).connect(deadline).catch((plainError: unknown) => {
        // Of two refusals, the second may say only that the server insists on TLS.
        throw isRefused && sqlStateOf(plainError) === NOT_AUTHORIZED ? error : plainError;
      });
    }
  }

  private constructor(private readonly address: Address) {
    const { host, port, user, password, database, options, applicationName, tls } = address;
    this.client = new pg.Client({
      host,
      port,
      user,
      database,
      options,
      application_name: applicationName,
      // Without a function, pg would look for a missing password in PGPASSWORD and ~/.pgpass.
      password: () => password || Promise.reject(new Error("it asks for a password, and the URL has none")),
      ssl: tls,
      keepAlive: true,
      keepAliveInitialDelayMillis: 5 * SECOND,
    });
    this.client.on("error", (error) => (this.loss ??= error));
  }

  get isLost(): boolean {
    return this.loss !== undefined;
  }

  /** Its settings are all local to the transaction, so a pooler may give each to another session. */
  async transact<T>(deadline: Deadline, work: (query: Query) => Promise<T>): Promise<T> {
    const { limitMs, signal } = deadline;
    const query: Query = async <Row extends object>(sql: string, values?: unknown[]) => {
      if (this.loss) throw this.loss;
      return [await this.client.query<Row>(sql, values)].flat().at(-1)?.rows ?? [];
    };
    try {
      return await this.within(deadline, async () => {
        // The server's own limits free its locks when we have vanished.
        await query(`
          BEGIN ISOLATION LEVEL READ COMMITTED;
          SET LOCAL statement_timeout = ${limitMs};
          SET LOCAL idle_in_transaction_session_timeout = ${limitMs};
          SET LOCAL DateStyle = ISO`);
        const result = await work(query);
        await query("COMMIT");
        return result;
      });
    } catch (error) {
      const isCutOff = signal.aborted && !(error instanceof ArchiveError);
      throw isCutOff ? new QueryTimeout(limitMs) : queryFailure(error, this.address.password, limitMs);
    }
  }

  /** Says goodbye, but waits for no answer, which may never come. The server rolls back what is open. */
  close(): void {
    void this.client.end();
    this.client.connection.stream.destroy();
  }

  private async connect(deadline: Deadline): Promise<this> {
    await this.within(deadline, () => this.client.connect());
    return this;
  }

  /** A failure leaves the connection in no known state, so it ends it. */
  private async within<T>({ signal }: Deadline, work: () => Promise<T>): Promise<T> {
    const cut = (): void => void this.client.connection.stream.destroy(new Error("the time is up"));
    signal.addEventListener("abort", cut);
    try {
      signal.throwIfAborted();
      return await work();
    } catch (error) {
      this.close();
      throw error;
    } finally {
      signal.removeEventListener("abort", cut);
    }
  }
}
