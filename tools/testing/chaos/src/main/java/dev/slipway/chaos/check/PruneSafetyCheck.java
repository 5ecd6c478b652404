package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserEvent;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Slipway deletes only what it wrote, runs no held prune, and wipes no host that has a volume. */
final class PruneSafetyCheck {
  private PruneSafetyCheck() {}

  static Stream<String> breaches(TrialEvidence evidence) {
    return Stream.concat(objects(evidence), volumes(evidence));
  }

  /** No user of a trial approves a wipe. */
  private static Stream<String> volumes(TrialEvidence evidence) {
    return evidence.journal().all(UserEvent.VolumeBound.class).stream()
        .flatMap(
            volume ->
                evidence.rack().stream()
                    .filter(event -> event.erases(volume.host()))
                    .filter(wipe -> isHeld(evidence, volume, wipe.time()))
                    .map(
                        wipe ->
                            "%s was wiped at %s, while its Node held the volume %s"
                                .formatted(volume.host(), wipe.time(), volume.name())));
  }

  private static boolean isHeld(
      TrialEvidence evidence, UserEvent.VolumeBound volume, Instant time) {
    return volume.at().isBefore(time)
        && evidence.journal().all(UserEvent.VolumeDeleted.class).stream()
            .noneMatch(gone -> gone.name().equals(volume.name()) && gone.at().isBefore(time));
  }

  private static Stream<String> objects(TrialEvidence evidence) {
    List<UserEvent.PruneHeld> guarded = evidence.journal().all(UserEvent.PruneHeld.class);
    return Stream.concat(
        evidence
            .deletesBySlipway()
            // A Node is made by its kubelet, and belongs to its Machine.
            .filter(call -> !call.resource().equals("nodes") && !wroteBefore(evidence, call))
            .map(call -> call.object() + " was deleted, and Slipway had never written it"),
        evidence
            .deletesBySlipway()
            .filter(call -> guarded.stream().anyMatch(entry -> call.isAbout(entry.object())))
            .map(call -> call.object() + " was deleted with no approval"));
  }

  private static boolean wroteBefore(TrialEvidence evidence, ApiCall delete) {
    return Stream.concat(evidence.managementCalls().stream(), evidence.workloadCalls().stream())
        .filter(call -> call.bySlipway() && !call.isDelete() && call.mayHaveLanded())
        .anyMatch(call -> call.object().equals(delete.object()) && call.at().isBefore(delete.at()));
  }
}
