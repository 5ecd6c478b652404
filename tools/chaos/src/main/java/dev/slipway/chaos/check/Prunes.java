package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.Evidence;
import dev.slipway.chaos.work.Entry;
import java.util.List;
import java.util.stream.Stream;

/** Slipway deletes only what it has written itself, and nothing of a prune that is held. */
final class Prunes {
  private Prunes() {}

  static Stream<String> breaches(Evidence evidence) {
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
