package dev.slipway.inventory.claim;

import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.kinds.HostSelector;
import dev.slipway.model.kinds.ObjectRef;
import org.jspecify.annotations.Nullable;

/**
 * A claim's record of its host, committed before the host is written to.
 *
 * @param resourceVersion what the write compares with; until the host moves on from it, a write
 *     that seemed to fail may still land
 * @param selector what picked the host
 */
record Binding(
    ObjectRef host, String resourceVersion, @Nullable HostSelector selector, Stage stage) {
  enum Stage {
    INTENDED,
    BOUND,
    PROVISIONED
  }

  /** The stage never goes back. */
  Binding seen(BareMetalHost held) {
    boolean provisioned =
        stage == Stage.PROVISIONED || held.state().equals(BareMetalHost.PROVISIONED);
    return new Binding(
        host, resourceVersion, selector, provisioned ? Stage.PROVISIONED : Stage.BOUND);
  }
}
