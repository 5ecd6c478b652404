package dev.slipway.model.kinds.host;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Quantities;
import java.math.BigInteger;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a host must have to be picked.
 *
 * @param matchLabels labels that the BareMetalHost must have
 * @param minCpus the least number of CPUs
 * @param minMemory the least memory, such as {@code 8Gi}
 * @param namespace where the hosts are; left out, the Machine's own
 */
public record HostSelector(
    Map<String, String> matchLabels,
    @Nullable Integer minCpus,
    @Nullable String minMemory,
    @Nullable String namespace) {
  public boolean admitsMemory(long mebibytes) {
    return minMemory == null
        || Quantities.bytes(minMemory)
            .filter(least -> BigInteger.valueOf(mebibytes).shiftLeft(20).compareTo(least) < 0)
            .isEmpty();
  }

  public void check(Field selector) {
    Formats.labels(matchLabels, selector.at("matchLabels"));
    if (namespace != null) {
      Formats.namespace(namespace, selector.at("namespace"));
    }
    selector.at("minCpus").require(minCpus == null || minCpus > 0, "must be at least 1");
    selector
        .at("minMemory")
        .require(
            minMemory == null || Quantities.bytes(minMemory).isPresent(),
            "must be a size, such as 8Gi");
  }
}
