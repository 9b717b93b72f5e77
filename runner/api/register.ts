import type { JobConfiguration } from "./configuration.js";
import type { Job } from "./job.js";

export interface Registration<Payload = unknown> {
  name?: string;
  payload?: Payload;
  tenant?: string;
  /** Each option that this sets replaces the job's own, and a schedule or `after` replaces either. */
  configure?: (job: JobConfiguration<Payload>) => void;
}

export interface RegisteredJob<Payload = unknown> extends Job<Payload> {
  /** The job whose options this one's are laid over. */
  readonly registeredFrom: Job<Payload>;
}

/** The same job once more, under another name, payload or tenant. */
export function register<Payload>(job: Job<Payload>, registration: Registration<NoInfer<Payload>> = {}): Job<Payload> {
  const { name = job.name, payload, tenant, configure } = registration;
  const registered: RegisteredJob<Payload> = {
    name,
    registeredFrom: job,
    configure(configuration) {
      if (payload !== undefined) configuration.payload(payload);
      if (tenant !== undefined) configuration.tenant(tenant);
      return configure?.(configuration);
    },
    execute: (context) => job.execute(context),
  };
  return registered;
}
