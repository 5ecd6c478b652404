package dev.slipway.inventory.claim;

import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.refs.ObjectRef;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A claim's stored progress: the host that it has picked. It is committed before the host is
 * written to.
 *
 * @param resourceVersion the version that the write is conditional on. Until the host has another,
 *     a write that seemed to fail may still land.
 * @param selector the selector that picked the host
 * @param hostsGivenUp how many hosts have failed to provision for this claim
 */
@RecordBuilder
public record HostBinding(
    ObjectRef host,
    String resourceVersion,
    @Nullable HostSelector selector,
    Stage stage,
    int hostsGivenUp)
    implements HostBindingBuilder.With {
  /** How far the claim has come with its host. */
  public enum Stage {
    INTENDED,
    BOUND,
    PROVISIONED,
    /** The host failed before it was provisioned, and the claim may take another. */
    GIVEN_UP
  }

  /** Advances the stage to the host's state. It never goes back from PROVISIONED. */
  HostBinding advancedTo(Metal3Host held) {
    boolean provisioned = stage == Stage.PROVISIONED || held.isIn(Metal3Host.PROVISIONED);
    return withStage(provisioned ? Stage.PROVISIONED : Stage.BOUND);
  }

  HostBinding givenUp() {
    return withStage(Stage.GIVEN_UP).withHostsGivenUp(hostsGivenUp + 1);
  }

  /** Whether the claim may never move to another host. */
  boolean isFinal() {
    return stage == Stage.BOUND || stage == Stage.PROVISIONED;
  }
}
