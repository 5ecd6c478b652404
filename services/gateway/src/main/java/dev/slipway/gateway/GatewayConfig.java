package dev.slipway.gateway;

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
  /** The root token, which is admin of every namespace. */
  Optional<String> token();

  /** The OIDC issuer, its users' roles, and the spec topics. */
  Optional<Path> accessFile();

  /** The longest life of a kubeconfig or a talosconfig. */
  @WithDefault("24h")
  Duration credentialsMaxTtl();

  /** How many entries of the audit trail are kept for each namespace. */
  @WithDefault("100000")
  int auditKept();

  /** How many apply results are kept for each resource. */
  @WithDefault("100")
  int resultsKept();

  /** How long after a resource has gone a user's lower sequence for it is still refused. */
  @WithDefault("365d")
  Duration sequencesKept();

  @WithName("limits")
  LimitConfig limitConfig();

  /** Each one that is left out is that of {@link InputLimits#DEFAULT}. */
  interface LimitConfig {
    Optional<Integer> resourceBytes();

    Optional<Integer> requestBytes();

    Optional<Integer> documents();

    Optional<Integer> depth();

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
