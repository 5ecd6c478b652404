package dev.slipway.addons.release;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Readiness;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.model.Excerpts;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Heals a deployed release, and judges it by its workloads and its {@code waitFor} objects. */
final class ReleaseHealth {
  private ReleaseHealth() {}

  static StepState judge(
      Surroundings around, Note note, Release release, Revision deployed, ReleaseRecords records) {
    Target target = around.target();
    Drift drift = around.keep("drift " + deployed.uid(), Drift.class, () -> new Drift(deployed));
    drift.heal(around, note, deployed, records);

    Readiness readiness = new Readiness(target);
    readiness.requireWorkloads(drift.toJudge());
    drift.unserved().forEach(readiness::require);
    for (AddonSetSpec.WaitFor object : release.waitFor()) {
      String namespace = requireNonNullElse(object.namespace(), release.namespace());
      readiness.require(
          new ObjectName(object.apiVersion(), object.kind(), namespace, object.name()));
    }
    if (!readiness.awaited().isEmpty()) {
      Instant since = requireNonNullElse(note.waitingSince, around.now());
      note.waitingSince = since;
      return Waiting.state(around, readiness, since, release.timeout());
    }
    note.waitingSince = null;
    Outcome outcome = Outcome.Applied.of(note.ref(), note.change, deployed.uid());
    String ready = "revision " + deployed.number() + " is ready";
    if (!drift.spared().isEmpty()) {
      return new StepState.Done(
          outcome,
          "DriftNotHealed",
          ready
              + ", but a heal would "
              + Excerpts.list(drift.spared(), 3)
              + ". Scale it back with kubectl, or give the release that count");
    }
    List<String> caveats = Stream.concat(note.leftOut.stream(), note.notices.stream()).toList();
    if (!caveats.isEmpty()) {
      return new StepState.Done(
          outcome,
          note.leftOut.isEmpty() ? "ValuesMadeAnew" : "ChangeLeftOut",
          ready
              + ", but "
              + Excerpts.list(caveats, 3)
              + ". To renew all together, run `slipway sync "
              + around.setArgument()
              + " --regenerate`");
    }
    return drift.contested().isEmpty()
        ? new StepState.Done(outcome, "Ready", ready)
        : new StepState.Done(
            outcome,
            "DriftContested",
            ready
                + ", but something keeps changing "
                + target.describe(drift.contested().iterator().next())
                + ", so it is not healed for now");
  }
}
