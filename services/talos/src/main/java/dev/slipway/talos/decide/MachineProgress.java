package dev.slipway.talos.decide;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.Obstacle;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a Machine's runs store for the next one. The names are those of the stored JSON.
 *
 * @param claimAsked a HostClaim has been asked for, and may be on its way
 * @param claimSeen the digest of the claim's spec that a result has accounted for
 * @param etcdMemberId the member that its clean-up set out to remove
 * @param resetApproved a person has allowed its existing node to be removed and reset
 * @param resetAt when the node was first asked to reset, for its clean-up or a new image
 * @param resetUnanswered it is not known to have taken that call
 * @param silentAt since when it has not answered after it
 * @param installer what the node was last upgraded with
 * @param schematic what its Node last reported while it was Ready
 * @param platform what its Talos last reported
 * @param firstInstaller the Cluster's installer when Slipway first noted it for this node
 * @param worked its Node has been Ready since its host was imaged
 */
@RecordBuilder
public record MachineProgress(
    boolean claimAsked,
    @Nullable String claimSeen,
    @Nullable Long etcdMemberId,
    boolean resetApproved,
    @Nullable Instant resetAt,
    boolean resetUnanswered,
    @Nullable Instant silentAt,
    @Nullable NodeOperation operation,
    @Nullable Failure failure,
    @Nullable String installer,
    @Nullable String schematic,
    @Nullable String platform,
    @Nullable String firstInstaller,
    @Nullable PoolMemberProgress member,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean worked)
    implements MachineProgressBuilder.With {
  public static final MachineProgress NONE = MachineProgressBuilder.builder().build();

  /** A change that the node refused or undid. */
  public record Failure(String change, @JsonProperty("hold") Obstacle obstacle) {}

  /** Nothing that was known of the old system holds for the new one. */
  MachineProgress forNewImage(PoolMemberProgress next) {
    return NONE.withClaimAsked(claimAsked).withClaimSeen(claimSeen).withMember(next);
  }
}
