package dev.slipway.model.kinds;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of each release. */
public record AddonSetStatus(List<Release> releases) {
  /** One release as it stands in the cluster. */
  public record Release(String name, String namespace, @Nullable String version, boolean ready) {}
}
