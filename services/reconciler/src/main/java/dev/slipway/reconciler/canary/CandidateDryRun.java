package dev.slipway.reconciler.canary;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.reconciler.canary.model.Comparison;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.status.Obstacle;
import dev.slipway.reconciler.sync.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Asks the cluster whether stable could take a revision. A canary cannot tell: it is made of new
 * objects, which may have what the old ones cannot be changed to.
 */
record CandidateDryRun(Pass pass, Comparison comparison) {
  /** Only for what would be refused again; a passing fault is the promotion's to retry. */
  Optional<Obstacle> refusal() {
    SortedSet<String> refused = new ConcurrentSkipListSet<>();
    pass.callEach(
        comparison.candidate().items().stream()
            .filter(this::changes)
            // The cluster would judge it by its old definition.
            .filter(
                item -> comparison.candidate().definitionOf(item).filter(this::changes).isEmpty())
            .toList(),
        item ->
            pass.view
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
            new Obstacle(
                "RevisionRefused",
                "The cluster would refuse the revision, so it gets no canary. "
                    + Verdict.firstOf(List.copyOf(refused)),
                "Commit a fix. Stable is kept meanwhile."));
  }

  private boolean changes(Item item) {
    return comparison
        .stable()
        .object(item.id())
        .filter(old -> old.manifest().json().equals(item.manifest().json()))
        .isEmpty();
  }

  private void dryRun(Item item, ResourceType type) {
    List<String> ignored = pass.ignored(item.id(), comparison.candidate().autoscales(item.id()));
    DesiredObject wanted = item.wanted(type, pass.owner, ignored, false, true);
    ObjectNode live = pass.writer.read(wanted).orElse(null);
    if (live != null && ObjectWriter.leavesAlone(item.manifest().options(), SyncOption.of(live))) {
      return;
    }
    try {
      pass.writer.dryRun(wanted, live);
    } catch (ApiFailure failure) {
      if (live != null && !failure.immutableFields().isEmpty()) {
        pass.writer.requireReplaceable(wanted, live, failure);
      } else if (live == null || pass.writer.roomFor(wanted, live).isEmpty()) {
        throw failure;
      }
    }
  }
}
