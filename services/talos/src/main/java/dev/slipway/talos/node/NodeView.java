package dev.slipway.talos.node;

import static java.util.stream.Collectors.toSet;

import dev.slipway.model.NetworkAddresses;
import dev.slipway.talos.change.Schematics;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import java.util.Collection;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a Machine needs to know of its Node. A heartbeat does not change it.
 *
 * @param cause the kubelet's words on its readiness
 */
public record NodeView(
    String name, Set<String> addresses, boolean ready, String cause, Software system) {
  private static final String EXTENSION = "extensions.talos.dev/";

  /** What the node runs. A part that it has not reported is null. */
  public record Software(
      @Nullable String kubeletVersion,
      @Nullable String bootId,
      boolean extensions,
      @Nullable String schematic) {
    public static final Software UNKNOWN = new Software(null, null, false, null);

    /**
     * Talos names each extension in a label or, if its version is too long for one, in an
     * annotation.
     */
    private static Software of(Node node) {
      var info = node.getStatus().getNodeInfo();
      boolean extensions =
          Stream.of(node.getMetadata().getLabels(), node.getMetadata().getAnnotations())
              .flatMap(marks -> marks.entrySet().stream())
              .anyMatch(
                  mark ->
                      mark.getKey().startsWith(EXTENSION)
                          && !mark.getValue().equals(Schematics.PLAIN));
      String schematic =
          node.getMetadata()
              .getAnnotations()
              .getOrDefault(EXTENSION + "schematic", Schematics.PLAIN);
      return info == null
          ? UNKNOWN
          : new Software(info.getKubeletVersion(), info.getBootID(), extensions, schematic);
    }
  }

  public static NodeView of(Node node) {
    if (node.getStatus() == null) {
      return new NodeView(node.getMetadata().getName(), Set.of(), false, "", Software.UNKNOWN);
    }
    Optional<NodeCondition> ready =
        node.getStatus().getConditions().stream()
            .filter(condition -> condition.getType().equals("Ready"))
            .findFirst();
    return new NodeView(
        node.getMetadata().getName(),
        node.getStatus().getAddresses().stream()
            .filter(address -> address.getType().endsWith("IP"))
            .map(address -> NetworkAddresses.canonical(address.getAddress()))
            .collect(toSet()),
        ready.filter(condition -> condition.getStatus().equals("True")).isPresent(),
        ready.map(NodeCondition::getMessage).orElse(""),
        Software.of(node));
  }

  public boolean isAt(Collection<String> hostAddresses) {
    return !Collections.disjoint(addresses, hostAddresses);
  }
}
