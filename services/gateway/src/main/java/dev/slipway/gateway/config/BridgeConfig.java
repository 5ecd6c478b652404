package dev.slipway.gateway.config;

import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.List;

/** The role of everyone who can write a custom resource. Kubernetes does not name the writer. */
@ConfigMapping(prefix = "slipway.bridge")
public interface BridgeConfig {
  /** The role with which custom resources in the management cluster are applied. */
  @WithDefault("operator")
  Role role();

  /** The namespaces in which custom resources have that role, joined by commas. */
  @WithDefault(Grant.EVERYWHERE)
  List<String> namespaces();
}
