package dev.slipway.model.kinds.fleet;

import org.jspecify.annotations.Nullable;

/**
 * What a Fleet's source stands at.
 *
 * @param revision the chart's version, or the last commit that changed what a folder renders to
 */
public record FleetSourceStatus(@Nullable String revision) {
  /** The phase until the present spec has had an answer. */
  public static final String FETCHING = "Fetching";
}
