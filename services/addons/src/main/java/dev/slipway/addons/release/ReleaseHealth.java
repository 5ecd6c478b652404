package dev.slipway.addons.release;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Readiness;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.Revision;
import dev.slipway.model.Durations;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.AddonSetSpec;
import dev.slipway.model.kinds.AddonSetSpec.Release;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Judges a deployed release by its workloads and its {@code waitFor} objects. */
final class ReleaseHealth {
  private static final int OBJECTS_NAMED = 3;
  private static final Duration KIND_RECHECK = Duration.ofSeconds(3);

  private ReleaseHealth() {}

  static StepState judge(Surroundings around, Note note, Release release, Revision deployed) {
    Readiness readiness = new Readiness(around.target());
    readiness.requireWorkloads(deployed.objects());
    for (AddonSetSpec.WaitFor object : release.waitFor()) {
      String namespace = requireNonNullElse(object.namespace(), release.namespace());
      readiness.require(
          new ObjectName(object.apiVersion(), object.kind(), namespace, object.name()));
    }
    List<String> awaited = readiness.awaited();
    if (awaited.isEmpty()) {
      note.waitingSince = null;
      return new StepState.Done(
          Outcome.Applied.of(note.ref(), note.change, deployed.uid()),
          "Ready",
          "revision " + deployed.number() + " is ready");
    }
    if (readiness.kindMissing()) {
      around.recheckAt(around.now().plus(KIND_RECHECK));
    }
    Instant since = requireNonNullElse(note.waitingSince, around.now());
    note.waitingSince = since;
    String waiting =
        "waiting for "
            + awaited.stream().limit(OBJECTS_NAMED).collect(joining(", "))
            + (awaited.size() > OBJECTS_NAMED
                ? " and " + (awaited.size() - OBJECTS_NAMED) + " more"
                : "");
    String advice =
        "Look at it with `kubectl describe`. The release is ready as soon as that is healthy.";
    Instant deadline = since.plus(release.timeout());
    if (around.now().isBefore(deadline)) {
      around.recheckAt(deadline);
      return new StepState.Working("WaitingForObjects", waiting, advice);
    }
    return new StepState.Failed(
        "TimedOut",
        "not ready within " + Durations.format(release.timeout()) + "; still " + waiting,
        advice,
        true);
  }
}
