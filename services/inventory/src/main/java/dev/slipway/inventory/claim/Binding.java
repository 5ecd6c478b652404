package dev.slipway.inventory.claim;

import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.refs.ObjectRef;
import org.jspecify.annotations.Nullable;

/**
 * A claim's record of its host, committed before the host is written to.
 *
 * @param resourceVersion what the write compares with; until the host moves on from it, a write
 *     that seemed to fail may still land
 * @param selector what picked the host
 * @param hostsGivenUp how many hosts have failed this claim
 */
public record Binding(
    ObjectRef host,
    String resourceVersion,
    @Nullable HostSelector selector,
    Stage stage,
    int hostsGivenUp) {
  /** How far the claim has come with its host. */
  public enum Stage {
    INTENDED,
    BOUND,
    PROVISIONED,
    /** The host failed before it was provisioned, and the claim may take another. */
    GIVEN_UP
  }

  /** A host that was once provisioned stays so here. */
  Binding seen(BareMetalHost held) {
    boolean provisioned =
        stage == Stage.PROVISIONED || held.state().equals(BareMetalHost.PROVISIONED);
    return new Binding(
        host,
        resourceVersion,
        selector,
        provisioned ? Stage.PROVISIONED : Stage.BOUND,
        hostsGivenUp);
  }

  /** The host is to be written again. */
  Binding reopened() {
    return new Binding(host, resourceVersion, selector, Stage.BOUND, hostsGivenUp);
  }

  Binding givenUp() {
    return new Binding(host, resourceVersion, selector, Stage.GIVEN_UP, hostsGivenUp + 1);
  }

  /** Whether the claim may never move to another host. */
  boolean settled() {
    return stage == Stage.BOUND || stage == Stage.PROVISIONED;
  }
}
