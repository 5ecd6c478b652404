package dev.slipway.model.kinds.addon;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of each step.
 *
 * @param steps those that are not releases: the objects, waits and checks of the presets
 * @param pinnedHostKeys the fingerprints of the git server's keys that Argo CD trusts
 */
public record AddonSetStatus(
    List<Release> releases,
    List<Step> steps,
    List<String> pinnedHostKeys,
    List<Diagnosis> diagnostics) {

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

  /** A step that is not a release. */
  public record Step(String kind, String name, boolean ready, String reason, String message) {}

  /**
   * What the cluster looked like when a step failed.
   *
   * @param lines the likely cause first
   */
  public record Diagnosis(String step, Instant takenAt, List<String> lines) {}
}
