package dev.slipway.gateway.bridge;

import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.List;

/** What whoever can write a custom resource may do. Kubernetes does not tell who that was. */
@ConfigMapping(prefix = "slipway.bridge")
public interface BridgeConfig {
  /** The role with which custom resources in the management cluster are applied. */
  @WithDefault("operator")
  Role role();

  /** The namespaces in which custom resources have that role, joined by commas. */
  @WithDefault(Grant.EVERYWHERE)
  List<String> namespaces();
}
