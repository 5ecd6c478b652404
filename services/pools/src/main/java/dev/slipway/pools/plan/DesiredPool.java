package dev.slipway.pools.plan;

import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The size and the versions that a pool should have.
 *
 * @param size the spec's, or the autoscaler's
 * @param versions the default one last
 */
public record DesiredPool(
    String namespace, String name, MachinePoolSpec spec, int size, List<Version> versions) {
  /** Leaves room in a name of 63 characters for a dash and a number. */
  private static final int LONGEST_PREFIX = 55;

  /** The version with no share takes the rest. */
  public record Version(String name, TemplateRevision revision, @Nullable FixedOrPercent share) {}

  /** The start of each member's name. Talos would cut a hostname at a dot. */
  public static String prefixOf(String pool) {
    return pool.substring(0, Math.min(pool.length(), LONGEST_PREFIX)).replace('.', '-') + "-";
  }

  /** How many members each version is to have, by its name. */
  public Map<String, Integer> quotas() {
    Map<String, Integer> quotas = new LinkedHashMap<>();
    int left = size;
    for (Version version : versions) {
      int quota = version.share() == null ? left : Math.min(left, version.share().roundedUp(size));
      quotas.put(version.name(), quota);
      left -= quota;
    }
    return quotas;
  }

  public Version defaultVersion() {
    return versions.get(versions.size() - 1);
  }

  public boolean proactive() {
    return spec.updatePolicy().type() == PoolUpdatePolicy.Type.PROACTIVE;
  }
}
