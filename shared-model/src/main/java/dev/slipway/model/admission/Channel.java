package dev.slipway.model.admission;

import dev.slipway.model.InputLimits;

/**
 * The way that a request came in.
 *
 * @param internal whether only the services can use it, so that it takes owner references and
 *     Slipway's own kinds
 */
public record Channel(String defaultNamespace, boolean internal, InputLimits limits) {
  public static Channel forUsers(String defaultNamespace, InputLimits limits) {
    return new Channel(defaultNamespace, false, limits);
  }

  public static Channel forServices(InputLimits limits) {
    return new Channel("default", true, limits);
  }
}
