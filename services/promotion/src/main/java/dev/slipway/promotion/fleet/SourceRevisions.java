package dev.slipway.promotion.fleet;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.model.kinds.fleet.FleetSourceStatus;
import dev.slipway.model.kinds.fleet.FleetSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a Fleet's sources say.
 *
 * @param pins empty until each has answered for its present spec. One that could not be read keeps
 *     its last revision, or has none.
 */
record SourceRevisions(Optional<Map<String, String>> pins, Optional<Obstacle> trouble) {
  /** Asks for the wanted FleetSources, deletes the others, and reads the answers. */
  static SourceRevisions request(
      Run<FleetSpec, ?, ?> run,
      Map<String, FleetSourceSpec> wanted,
      List<Snapshot<FleetSourceSpec, FleetSourceStatus>> stored) {
    Map<String, Snapshot<FleetSourceSpec, FleetSourceStatus>> others =
        stored.stream().collect(toMap(Snapshot::name, source -> source));
    Map<String, String> pins = new TreeMap<>();
    List<Obstacle> unanswered = new ArrayList<>();
    List<Obstacle> faults = new ArrayList<>();
    wanted.forEach(
        (id, spec) -> {
          String name = run.key().name() + "-" + id;
          Snapshot<FleetSourceSpec, FleetSourceStatus> source = others.remove(name);
          if (source == null || !source.spec().equals(spec)) {
            run.request(
                ChildResource.owned(
                    Kinds.FLEET_SOURCE,
                    name,
                    Map.of(FleetSpec.FLEET_LABEL, run.key().name()),
                    spec));
          }
          if (source == null
              || !source.spec().equals(spec)
              || !source.observed()
              || source.status().phase().equals(FleetSourceStatus.FETCHING)) {
            unanswered.add(
                FleetReason.WAITING_FOR_SOURCE.because(
                    "Waiting for the newest revision of " + FleetSources.wordOf(id), name));
            return;
          }
          source
              .details()
              .map(FleetSourceStatus::revision)
              .ifPresent(revision -> pins.put(id, revision));
          if (!source.ready()) {
            faults.add(
                FleetReason.WAITING_FOR_SOURCE.because(source.readyCondition().message(), name));
          }
        });
    // A source that goes forgets its last change, so none goes while nothing is selected.
    if (!wanted.isEmpty() || run.spec().applications().isEmpty()) {
      others.keySet().forEach(name -> run.requestDeletion(Kinds.FLEET_SOURCE, name));
    }
    return new SourceRevisions(
        Optional.of(pins).filter(unused -> unanswered.isEmpty()),
        Stream.concat(unanswered.stream(), faults.stream()).findFirst());
  }
}
