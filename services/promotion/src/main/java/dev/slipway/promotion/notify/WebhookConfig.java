package dev.slipway.promotion.notify;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;

/** The settings of webhooks. */
@ConfigMapping(prefix = "slipway.webhooks")
public interface WebhookConfig {
  /**
   * How long a webhook has to answer one post, from the connection to the end of the reply's
   * headers.
   */
  @WithDefault("10s")
  Duration timeout();
}
