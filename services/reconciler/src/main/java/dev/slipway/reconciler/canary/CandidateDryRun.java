package dev.slipway.reconciler.canary;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.Obstacle;
import dev.slipway.reconciler.canary.model.RevisionDiff;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.status.CanaryReason;
import dev.slipway.reconciler.sync.SyncSummary;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Dry-runs a revision against the stable objects. A canary is made of new objects, so it would not
 * reveal a change to an immutable field.
 */
record CandidateDryRun(SyncContext context, RevisionDiff diff) {
  /** Only permanent rejections count. The promotion retries temporary errors. */
  Optional<Obstacle> refusal() {
    SortedSet<String> refused = new ConcurrentSkipListSet<>();
    context.callEach(
        diff.candidate().items().stream()
            .filter(this::changes)
            // Skip an object whose CRD changes too, since the old CRD would validate it.
            .filter(item -> diff.candidate().definitionOf(item).filter(this::changes).isEmpty())
            .toList(),
        item ->
            context
                .view
                .typeOf(item.manifest().apiVersion(), item.id().kind())
                .ifPresent(type -> dryRun(item, type)),
        (item, failure) -> {
          if (!failure.retryable()) {
            refused.add(item.id() + ": " + failure.message());
          }
        });
    return refused.isEmpty()
        ? Optional.empty()
        : Optional.of(
            CanaryReason.REVISION_REFUSED.because(
                "The cluster would refuse the revision, so it gets no canary. "
                    + SyncSummary.firstOf(List.copyOf(refused))));
  }

  private boolean changes(Item item) {
    return diff.stable()
        .object(item.id())
        .filter(old -> old.manifest().json().equals(item.manifest().json()))
        .isEmpty();
  }

  private void dryRun(Item item, ResourceType type) {
    List<String> ignored = context.ignored(item.id(), diff.candidate().autoscales(item.id()));
    DesiredObject wanted = item.wanted(type, context.owner, ignored, false, true);
    ObjectNode live = context.writer.read(wanted).orElse(null);
    if (live != null && ObjectWriter.leavesAlone(item.manifest().options(), SyncOption.of(live))) {
      return;
    }
    try {
      context.writer.dryRun(wanted, live);
    } catch (ApiFailure failure) {
      if (live != null && !failure.immutableFields().isEmpty()) {
        context.writer.requireReplaceable(wanted, live, failure);
      } else if (live == null || context.writer.roomFor(wanted, live).isEmpty()) {
        throw failure;
      }
    }
  }
}
