package dev.slipway.addons.step;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.slipway.addons.cluster.ObjectReadiness;
import dev.slipway.addons.context.ObjectWaits;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.plan.PlanItem;
import dev.slipway.addons.progress.AddonProgress;
import java.time.Instant;
import java.util.Optional;

/**
 * Waits for objects, and optionally for every Node. Once passed, it stays passed until a release
 * that it follows is deployed again, so that one Node that is down does not hold up every later
 * change.
 */
public record WaitStep(StepContext context, PlanItem.Wait item) {
  public StepState advance(Optional<StepState> blocked) {
    AddonProgress.Wait wait =
        context.progress().waits.computeIfAbsent(item.name(), name -> new AddonProgress.Wait());
    String revisions = revisionsFollowed();
    if (!revisions.equals(wait.passedAfter)) {
      if (blocked.isPresent()) {
        wait.since = null;
        return blocked.get();
      }
      ObjectReadiness readiness = new ObjectReadiness(context.target());
      item.objects().forEach(readiness::require);
      if (item.allNodes()) {
        readiness.requireAllNodes();
      }
      if (!readiness.awaited().isEmpty()) {
        wait.since = requireNonNullElse(wait.since, Instant.now());
        return ObjectWaits.untilReady(context, readiness, wait.since, item.timeout());
      }
      wait.passedAfter = revisions;
      wait.since = null;
    }
    return StepState.passed(item.ref(), "all that it waited for came up");
  }

  private String revisionsFollowed() {
    return item.needs().stream()
        .flatMap(need -> context.progress().find(need).stream())
        .map(tracked -> tracked.deployed == null ? "" : tracked.deployed.revisionUid())
        .collect(joining(" "));
  }
}
