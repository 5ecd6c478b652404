package dev.slipway.reconciler.sync;

import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.manifest.Hook.Phase;
import dev.slipway.reconciler.state.SyncTracker;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Holds a sync that would generate a new key in place of one that the cluster has lost. A database
 * would not accept the new password.
 */
final class LostValueGuard {
  private LostValueGuard() {}

  /** The plan to approve. Empty if nothing is lost, or all of it is approved. */
  static Optional<HeldPlan> hold(SyncContext context, SyncPlan plan, String rendering) {
    SyncTracker tracker = context.inventory.tracker;
    List<String> lost =
        plan.all().stream()
            .filter(item -> !item.issues().lost().isEmpty() && wouldReplace(context, item))
            .flatMap(item -> item.issues().lost().stream())
            .toList();
    List<String> lines = lost.stream().map(GeneratedValues::makeAnew).toList();
    // An approval lasts until the value is there, and does not cover its next loss.
    tracker.spendApprovals(
        line -> line.startsWith(GeneratedValues.makeAnew("")) && !lines.contains(line));
    if (lines.stream().allMatch(tracker::isApproved)) {
      return Optional.empty();
    }
    HeldPlan held =
        HeldPlan.of(
                "The cluster has lost the generated key " + Excerpts.list(lost, 3),
                lines,
                line -> true)
            // An approval lasts until the Application is Ready, and must not cover a later loss.
            .boundTo(
                List.of(
                    rendering,
                    context.inventory.revisions.notices(),
                    context.inventory.revisions.installation().renewal()));
    if (!context.run.approved(held)) {
      context.holdLostValues();
      return Optional.of(held);
    }
    tracker.approve(lines);
    context.inventory.revisions.notice(lost.stream().map(GeneratedValues::madeAnew).toList());
    return Optional.empty();
  }

  /** False in a new cluster, which never had the value, and for a hook that is not due. */
  private static boolean wouldReplace(SyncContext context, SyncPlan.Item item) {
    SyncTracker tracker = context.inventory.tracker;
    OwnedObject owned = context.inventory.find(item.id());
    return owned != null
        && owned.wasWritten()
        && (item.manifest().hook() == null
            || Stream.of(Phase.PRE_SYNC, Phase.POST_SYNC)
                .anyMatch(
                    phase ->
                        item.isDue(phase, context.inventory.revisions.occasion())
                            && tracker.hook(item.id(), phase).isEmpty()));
  }
}
