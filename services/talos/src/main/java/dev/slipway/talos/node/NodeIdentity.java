package dev.slipway.talos.node;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a Machine's Node is known by. A kubelet may publish any of its host's addresses, so those
 * count least.
 *
 * @param hostname the name that the Node has, or is expected to get
 * @param registered the Machine has seen its Node under that name
 * @param bootId what its Talos has just reported, if it was asked
 * @param ownAddresses those of {@code addresses} that no other Machine has
 */
public record NodeIdentity(
    String hostname,
    boolean registered,
    @Nullable String bootId,
    List<String> addresses,
    List<String> ownAddresses) {
  public boolean matches(NodeView node) {
    return hasBoot(node)
        || node.isAt(ownAddresses)
        || (hasName(node) && (registered || node.isAt(addresses)));
  }

  /**
   * The best match. A dead Node of another name may be left at its address by an earlier Machine.
   */
  public Optional<NodeView> among(List<NodeView> nodes) {
    return nodes.stream()
        .filter(this::matches)
        .max(
            Comparator.comparing(this::hasBoot)
                .thenComparing(this::hasName)
                .thenComparing(NodeView::ready));
  }

  private boolean hasBoot(NodeView node) {
    return bootId != null && bootId.equals(node.system().bootId());
  }

  private boolean hasName(NodeView node) {
    return node.name().equals(hostname);
  }
}
