package dev.slipway.model.kinds;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of each release. */
public record AddonSetStatus(List<Release> releases) {

  /**
   * One release as it stands in the cluster.
   *
   * @param version of the chart that was last deployed as the spec asked
   * @param reason one CamelCase word for its state
   * @param message what it waits for, or why it failed
   */
  public record Release(
      String name,
      String namespace,
      @Nullable String version,
      boolean ready,
      @Nullable String reason,
      @Nullable String message) {}
}
