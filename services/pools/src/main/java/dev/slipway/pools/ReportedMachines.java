package dev.slipway.pools;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.Metadata;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The Machines that a pool's results have listed so far. A Machine counts as applied only once it
 * is seen to be stored as asked, and as pruned once it is gone.
 *
 * @param versions by name, the uid and generation that each Machine was last reported with
 */
record ReportedMachines(Map<String, String> versions) {
  static final ReportedMachines NONE = new ReportedMachines(Map.of());

  static ApplyRef item(String namespace, String machine) {
    return ApplyRef.of(Kinds.MACHINE.name(), "slipway.dev", namespace, machine);
  }

  /**
   * Records an outcome for each Machine that is planned or was listed before.
   *
   * @param asAsked the Machines that are stored as the plan asks
   * @param undone why something is not done to a Machine, whether or not it is stored as asked
   * @param stored the names of all that exist
   */
  ReportedMachines settle(
      ResultRecorder result,
      String namespace,
      Map<String, Metadata> asAsked,
      Map<String, String> undone,
      Set<String> stored) {
    Map<String, String> next = new TreeMap<>(versions);
    Set<String> names = new LinkedHashSet<>(asAsked.keySet());
    names.addAll(undone.keySet());
    names.addAll(versions.keySet());

    for (String name : names) {
      ApplyRef item = item(namespace, name);
      Metadata machine = asAsked.get(name);
      String why = undone.get(name);
      Outcome.Change change = machine == null ? Outcome.Change.UNCHANGED : note(machine, next);
      if (stored.contains(name)) {
        // One that leaves before it is ever as asked must still be reported as pruned.
        next.putIfAbsent(name, "");
      }
      if (why != null && change == Outcome.Change.UNCHANGED) {
        result.notAttempted(item, Outcome.Reason.FILTERED, why);
      } else if (machine != null) {
        result.applied(item, change, machine.uid());
      } else if (!stored.contains(name)) {
        next.remove(name);
        result.pruned(item, true);
      }
    }
    return new ReportedMachines(next);
  }

  private static Outcome.Change note(Metadata machine, Map<String, String> versions) {
    String version = machine.uid() + "/" + machine.generation();
    String before = versions.put(machine.name(), version);
    if (before == null || !before.startsWith(machine.uid() + "/")) {
      return Outcome.Change.CREATED;
    }
    return before.equals(version) ? Outcome.Change.UNCHANGED : Outcome.Change.UPDATED;
  }
}
