import { hostname } from "node:os";
import { z } from "zod";
import { withoutEmpty } from "../../core/environment.js";
import { InputError } from "../../core/errors.js";
import type { Audience } from "../../core/policy/notifications.js";
import { channelsOf, channelVariables, type DefinedChannel } from "../../notify/channel-variables.js";
import { openChannel } from "../../notify/channel.js";
import type { Sender } from "../../notify/delivery.js";
import { Mailer } from "../../notify/smtp.js";
import type { LocalJob } from "../rules/job.js";
import { smtpSettingsOf } from "./smtp-url.js";

/** The mail server and the channels that the environment names. */
export class Destinations {
  private readonly mailer?: Mailer;
  private readonly channels: Map<string, DefinedChannel>;

  constructor(env: NodeJS.ProcessEnv) {
    const smtp = smtpSettingsOf(env);
    this.mailer = smtp && new Mailer(smtp);
    const { data, error } = channelVariables.safeParse(withoutEmpty(env));
    if (!data) throw new InputError(z.prettifyError(error));
    this.channels = new Map(Object.entries(channelsOf(data)));
    if (this.channels.size > 0 && !data.CHANNEL_SECRETS_DIR) {
      throw new InputError(
        "CRONWARD_CHANNELS needs CHANNEL_SECRETS_DIR, the folder with each channel's url or routingKey.",
      );
    }
  }

  /** The sender of that channel or, without one, of mail. `undefined` if it is not set up. */
  senderFor(channel: string | undefined): Sender | undefined {
    if (channel === undefined) return this.mailer;
    const settings = this.channels.get(channel);
    return settings && openChannel(channel, settings);
  }

  audienceFor(stateDirectory: string): Audience {
    return { uid: `${hostname()} ${stateDirectory}`, hearingOf: (channel) => this.channels.get(channel)?.hears };
  }

  /** What these jobs ask for that is not set up. */
  gapsFor(jobs: LocalJob[], leftToScheduler: string[] = []): string[] {
    const mailing = jobs.filter(({ options }) => options.email?.length || options.emailOnFailure?.length);
    const named = new Set(jobs.flatMap(({ options }) => options.alerts?.channels ?? []));
    const unknown = [...named].filter((channel) => !this.channels.has(channel) && !leftToScheduler.includes(channel));
    const gaps = unknown.map(
      (channel) => `CRONWARD_CHANNELS does not define the channel ${channel}, so it is not told.`,
    );
    if (this.mailer || mailing.length === 0) return gaps;
    const who = mailing.length === 1 ? `${mailing[0]?.name} asks` : `${mailing.length} jobs ask`;
    return [`${who} for mail, but SMTP_URL is not set. The mail is kept for a scheduler that has it.`, ...gaps];
  }

  /** Cuts off the mails that are under way. */
  close(): void {
    this.mailer?.close();
  }
}
