package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.Evidence;
import dev.slipway.chaos.work.Entry;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Slipway deletes only what it has written itself, nothing of a prune that is held, and no volume.
 */
final class Prunes {
  private Prunes() {}

  static Stream<String> breaches(Evidence evidence) {
    return Stream.concat(objects(evidence), volumes(evidence));
  }

  /** No user of a trial approves a wipe. */
  private static Stream<String> volumes(Evidence evidence) {
    return evidence.journal().all(Entry.VolumeBound.class).stream()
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

  private static boolean isHeld(Evidence evidence, Entry.VolumeBound volume, Instant time) {
    return volume.at().isBefore(time)
        && evidence.journal().all(Entry.VolumeDeleted.class).stream()
            .noneMatch(gone -> gone.name().equals(volume.name()) && gone.at().isBefore(time));
  }

  private static Stream<String> objects(Evidence evidence) {
    List<Entry.Guarded> guarded = evidence.journal().all(Entry.Guarded.class);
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

  private static boolean wroteBefore(Evidence evidence, ApiCall delete) {
    return Stream.concat(evidence.managementCalls().stream(), evidence.workloadCalls().stream())
        .filter(call -> call.bySlipway() && !call.isDelete() && call.mayHaveLanded())
        .anyMatch(call -> call.object().equals(delete.object()) && call.at().isBefore(delete.at()));
  }
}
