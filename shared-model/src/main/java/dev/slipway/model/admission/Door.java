package dev.slipway.model.admission;

import dev.slipway.model.Limits;

/**
 * The way that a request came in.
 *
 * @param internal whether only the services can use it, so that it takes owner references and
 *     Slipway's own kinds
 */
public record Door(String defaultNamespace, boolean internal, Limits limits) {
  public static Door forUsers(String defaultNamespace, Limits limits) {
    return new Door(defaultNamespace, false, limits);
  }

  public static Door forServices(Limits limits) {
    return new Door("default", true, limits);
  }
}
