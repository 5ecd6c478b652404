package dev.slipway.promotion.fleet;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Fleet's stored state.
 *
 * @param releases oldest first
 * @param failed the digests of the latest releases that have failed
 * @param approved the uids of the resources that may be taken over or deleted
 * @param offer what the status shows for approval
 * @param approvals how many there have been, so that none covers a later plan
 */
@RecordBuilder
public record FleetProgress(
    List<Release> releases,
    Map<String, StageState> stages,
    Map<String, FleetMember> members,
    List<String> failed,
    Set<String> approved,
    @Nullable Offer offer,
    int approvals,
    long turns,
    int syncs)
    implements FleetProgressBuilder.With {

  static final FleetProgress NONE =
      new FleetProgress(List.of(), Map.of(), Map.of(), List.of(), Set.of(), null, 0, 0, 0);

  /** {@code passed} are the numbers of its latest releases that have passed, oldest first. */
  record StageState(List<Integer> passed, @Nullable StageTrial trial, @Nullable String rollout) {
    static final StageState NEW = new StageState(List.of(), null, null);

    StageState with(@Nullable StageTrial next) {
      return new StageState(passed, next, rollout);
    }
  }

  /** It is for a stage's release, or for these resources. */
  record Offer(String digest, @Nullable String stage, int release, Set<String> uids) {}
}
