package dev.slipway.promotion.fleet;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.fleet.FleetTemplate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Freezes a new release when the spec, a source or a cluster's values ask for something else. */
final class ReleaseCutter {
  private static final int NAMES_SHOWN = 3;

  /**
   * What a release brings.
   *
   * @param revalued the clusters that get new values
   */
  record Changes(List<String> common, List<String> revalued) {
    List<String> inShort() {
      return withValuesOf(
          revalued.isEmpty() ? List.of() : List.of(Excerpts.list(revalued, NAMES_SHOWN)));
    }

    List<String> inFull() {
      return withValuesOf(revalued);
    }

    private List<String> withValuesOf(List<String> clusters) {
      return Stream.concat(
              common.stream(), clusters.stream().map(names -> "new values of " + names))
          .toList();
    }
  }

  private ReleaseCutter() {}

  static void cutIfDue(FleetDraft draft) {
    FleetTemplate template = draft.seen.spec().template();
    Map<String, String> pins = draft.seen.pins().orElse(null);
    if (pins == null || draft.seen.clusters().isEmpty()) {
      return;
    }
    String templateDigest = Digests.of(template);
    // Nothing runs on a cluster that has had no release, so nothing of it is frozen yet.
    draft.seen.clusters().stream()
        .filter(cluster -> draft.member(cluster).release() == 0)
        .forEach(
            cluster ->
                draft.update(cluster, member -> member.withInputs(List.of(cluster.inputsFrom(0)))));
    List<String> changes =
        draft
            .newest()
            .map(
                last ->
                    changes(
                        last,
                        template,
                        templateDigest,
                        pins,
                        draft.seen.clusters().stream()
                            .filter(
                                cluster -> differ(draft, last, cluster, cluster.inputsFrom(0)))))
            .map(Changes::inShort)
            .orElse(List.of("The first release"));
    if (changes.isEmpty()) {
      return;
    }
    int number = draft.newest().map(last -> last.number() + 1).orElse(draft.seen.firstRelease());
    Map<String, ObjectNode> values = new TreeMap<>();
    for (FleetCluster cluster : draft.seen.clusters()) {
      if (!draft.member(cluster).inputsOf(number).sameAs(cluster)) {
        draft.update(
            cluster,
            member ->
                member.withInputs(
                    Stream.concat(member.inputs().stream(), Stream.of(cluster.inputsFrom(number)))
                        .toList()));
      }
      if (!cluster.values().isEmpty()) {
        values.put(cluster.name(), cluster.values());
      }
    }
    String digest = Digests.of(List.of(templateDigest, pins, values));
    // The digest leaves labels out, so a release that works may share it with one that failed.
    boolean known =
        draft.failed.contains(digest)
            && draft.releases.values().stream()
                .noneMatch(other -> other.active() && other.digest().equals(digest));
    Optional<String> refusal =
        known
            ? Optional.of("It is the same as an earlier release that has failed")
            : carriesFailure(draft, templateDigest, pins);
    draft.releases.put(
        number,
        new Release(
            number,
            draft.now,
            template,
            templateDigest,
            pins,
            digest,
            String.join("; ", changes),
            refusal.isPresent() ? Release.State.WITHDRAWN : Release.State.ACTIVE,
            refusal.orElse(null),
            Map.of()));
  }

  /** Why a release would bring back what has just failed, as an unrelated edit must not. */
  static Optional<String> carriesFailure(
      FleetDraft draft, String templateDigest, Map<String, String> pins) {
    Collection<Release> newestFirst = draft.releases.descendingMap().values();
    return newestFirst.stream()
        .filter(release -> release.active() && !release.verdicts().isEmpty())
        .findFirst()
        .flatMap(
            good ->
                newestFirst.stream()
                    .takeWhile(release -> !release.active())
                    .flatMap(failed -> carried(good, failed, templateDigest, pins).stream())
                    .findFirst())
        .map(what -> "It still has the " + what + " of a release that has failed");
  }

  private static Optional<String> carried(
      Release good, Release failed, String templateDigest, Map<String, String> pins) {
    List<Map.Entry<String, String>> revisions =
        failed.pins().entrySet().stream()
            .filter(
                pin ->
                    !pin.getValue().equals(good.pins().getOrDefault(pin.getKey(), pin.getValue())))
            .toList();
    if (!revisions.isEmpty() && pins.entrySet().containsAll(revisions)) {
      return Optional.of("revision");
    }
    return pins.equals(failed.pins())
            && templateDigest.equals(failed.templateDigest())
            && !templateDigest.equals(good.templateDigest())
        ? Optional.of("spec")
        : Optional.empty();
  }

  /** All that a release would bring to a stage, with what earlier ones have not brought there. */
  static Changes changesIn(FleetDraft draft, String stage, Release release) {
    int passed = draft.passed(stage);
    if (passed == 0) {
      return new Changes(List.of("Its first release"), List.of());
    }
    Release last = draft.release(passed);
    return changes(
        last,
        release.template(),
        release.templateDigest(),
        release.pins(),
        draft.clustersIn(stage).stream()
            .filter(
                cluster ->
                    differ(
                        draft, last, cluster, draft.member(cluster).inputsOf(release.number()))));
  }

  /** A new attempt at the same content. */
  static void repeat(FleetDraft draft, Release failed) {
    draft.failed.remove(failed.digest());
    draft.releases.put(
        failed.number() + 1,
        failed
            .with()
            .number(failed.number() + 1)
            .createdAt(draft.now)
            .summary("Release " + failed.number() + " again")
            .state(Release.State.ACTIVE)
            .failure(null)
            .verdicts(Map.of())
            .build());
  }

  private static Changes changes(
      Release last,
      FleetTemplate template,
      String templateDigest,
      Map<String, String> pins,
      Stream<FleetCluster> withNewValues) {
    List<String> changes = new ArrayList<>();
    if (!last.templateDigest().equals(templateDigest)) {
      JsonNode before = Json.tree(last.template());
      JsonNode after = Json.tree(template);
      changes.add(
          Stream.of("versions", "addonSet", "applications", "values")
              .filter(field -> !Json.same(before.path(field), after.path(field)))
              .collect(joining(", ", "new ", "")));
    }
    pins.forEach(
        (id, revision) -> {
          if (!revision.equals(last.pins().get(id))) {
            changes.add(FleetSources.wordOf(id) + " at " + Excerpts.revision(revision));
          }
        });
    return new Changes(changes, withNewValues.map(FleetCluster::name).toList());
  }

  /** A label or a value that no placeholder uses makes no release. */
  private static boolean differ(
      FleetDraft draft, Release last, FleetCluster cluster, FleetMember.Inputs inputs) {
    FleetMember.Inputs frozen = draft.member(cluster).inputsOf(last.number());
    return !(frozen.labels().equals(inputs.labels()) && frozen.values().equals(inputs.values()))
        && !draft
            .contents
            .unpinned(last.template(), last.templateDigest(), cluster.name(), frozen)
            .equals(
                draft.contents.unpinned(
                    last.template(), last.templateDigest(), cluster.name(), inputs));
  }
}
