package dev.slipway.model.kinds.host;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Quantities;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a host must have to be picked.
 *
 * @param matchLabels labels that the BareMetalHost must have
 * @param matchExpressions rules that its labels must all meet
 * @param minCpus the least number of CPUs
 * @param minMemory the least memory, such as {@code 8Gi}
 * @param namespace where the hosts are; left out, the Machine's own
 */
public record HostSelector(
    Map<String, String> matchLabels,
    List<LabelRequirement> matchExpressions,
    @Nullable Integer minCpus,
    @Nullable String minMemory,
    @Nullable String namespace) {
  public static final HostSelector ANY = new HostSelector(Map.of(), List.of(), null, null, null);

  public boolean admitsLabels(Map<String, String> labels) {
    return labels.entrySet().containsAll(matchLabels.entrySet())
        && matchExpressions.stream().allMatch(requirement -> requirement.isMetBy(labels));
  }

  public boolean admitsMemory(long mebibytes) {
    return minMemory == null
        || Quantities.bytes(minMemory)
            .filter(least -> BigInteger.valueOf(mebibytes).shiftLeft(20).compareTo(least) < 0)
            .isEmpty();
  }

  public void check(Field selector) {
    Formats.labels(matchLabels, selector.at("matchLabels"));
    selector.at("matchExpressions").each(matchExpressions, LabelRequirement::check);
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
