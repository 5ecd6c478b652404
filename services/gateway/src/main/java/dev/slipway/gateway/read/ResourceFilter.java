package dev.slipway.gateway.read;

import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Attention;
import dev.slipway.model.LabelSelector;
import java.util.List;
import java.util.Set;

/**
 * What a search of one kind asks for. An empty text matches everything.
 *
 * @param namePart a part of the name
 * @param cluster {@code name}, in any namespace, or {@code namespace/name}
 * @param zone of a Host
 */
public record ResourceFilter(
    Namespaces namespaces,
    Set<Attention> states,
    String namePart,
    LabelSelector labels,
    String cluster,
    String zone) {

  public static ResourceFilter of(Namespaces namespaces, Set<Attention> states) {
    return new ResourceFilter(namespaces, states, "", new LabelSelector(List.of()), "", "");
  }

  boolean asksOnlyForStates() {
    return namePart.isEmpty() && labels.terms().isEmpty() && cluster.isEmpty() && zone.isEmpty();
  }

  boolean matches(IndexedResource item) {
    return states.contains(item.attention())
        && namespaces.contains(item.key().namespace())
        && item.key().name().contains(namePart)
        && labels.matches(item.resource().metadata().labels())
        && (cluster.isEmpty() || isInCluster(item))
        && (zone.isEmpty() || zone.equals(item.zone()));
  }

  private boolean isInCluster(IndexedResource item) {
    ClusterId id = item.cluster();
    return id != null && (cluster.equals(id.name()) || cluster.equals(id.toString()));
  }
}
