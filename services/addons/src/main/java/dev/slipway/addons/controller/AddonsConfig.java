package dev.slipway.addons.controller;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;

/** The settings of the add-on service. */
@ConfigMapping(prefix = "slipway")
public interface AddonsConfig {
  /** The helm program: a path, or a name on PATH. */
  @WithDefault("helm")
  String helm();
}
