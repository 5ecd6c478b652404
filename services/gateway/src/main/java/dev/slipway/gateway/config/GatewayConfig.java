package dev.slipway.gateway.config;

import dev.slipway.model.InputLimits;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** The gateway's settings. */
@ConfigMapping(prefix = "slipway")
public interface GatewayConfig {
  /**
   * The root token, of at least 16 characters. It is admin of every namespace. It is required
   * unless the access file names an OIDC issuer.
   */
  Optional<String> token();

  /** A token that may read {@code /api/v1/metrics} for every namespace, and nothing else. */
  Optional<String> metricsToken();

  /** A file that names the OIDC issuer, its users' roles, and the spec topics. */
  Optional<Path> accessFile();

  /** The secret of the gateway's client at the OIDC issuer. Left out, it is a public client. */
  Optional<String> oidcClientSecret();

  /** The longest life of a kubeconfig or a talosconfig. */
  @WithDefault("24h")
  Duration credentialsMaxTtl();

  /** How many entries of the audit trail are kept for each namespace. */
  @WithDefault("100000")
  int auditKept();

  /** How many apply results are kept for each resource. */
  @WithDefault("100")
  int resultsKept();

  /** How many events are kept for each resource. */
  @WithDefault("100")
  int eventsKept();

  /** How long an event is kept, also after its resource is deleted. */
  @WithDefault("14d")
  Duration eventsMaxAge();

  /**
   * How long after a resource is deleted an event for it with a lower {@code sequence} is still
   * refused.
   */
  @WithDefault("365d")
  Duration sequencesKept();

  @WithName("limits")
  LimitConfig limitConfig();

  /** A limit that is not set takes its value from {@link InputLimits#DEFAULT}. */
  interface LimitConfig {
    /**
     * The size of one resource. A resource must also fit a Kafka record of 4 MiB. The CLI checks
     * against the defaults of this and the other limits on requests.
     */
    Optional<Integer> resourceBytes();

    /** The size of one request. */
    Optional<Integer> requestBytes();

    /** The documents in one request. */
    Optional<Integer> documents();

    /** How deeply YAML or JSON may be nested. */
    Optional<Integer> depth();

    /** The keys, scalars, lists and mappings in one request, those behind aliases included. */
    Optional<Integer> values();
  }

  default InputLimits limits() {
    return new InputLimits(
        limitConfig().resourceBytes().orElse(InputLimits.DEFAULT.resourceBytes()),
        limitConfig().requestBytes().orElse(InputLimits.DEFAULT.requestBytes()),
        limitConfig().documents().orElse(InputLimits.DEFAULT.documents()),
        limitConfig().depth().orElse(InputLimits.DEFAULT.depth()),
        limitConfig().values().orElse(InputLimits.DEFAULT.values()));
  }
}
