package dev.slipway.chaos.check;

import static java.util.stream.Collectors.groupingBy;

import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.model.Desired;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.StatusUpdate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** No accepted write is lost, and no spec, status or object goes back to an earlier state. */
final class DurabilityCheck {
  private DurabilityCheck() {}

  static Stream<String> breaches(TrialEvidence evidence) {
    return Stream.of(
            lostWrites(evidence),
            writesThatShareAGeneration(evidence),
            desiredStatesThatWentBack(evidence),
            statusesThatWentBack(evidence),
            objectsThatWentBack(evidence),
            eventsWithTwoAnswers(evidence))
        .flatMap(breaches -> breaches);
  }

  private static Stream<String> lostWrites(TrialEvidence evidence) {
    List<UserEvent.Deleted> deletions = evidence.journal().all(UserEvent.Deleted.class);
    return stored(evidence)
        .filter(item -> deletions.stream().noneMatch(deletion -> deletion.key().equals(item.key())))
        .filter(
            item ->
                evidence.resources().stream()
                    .noneMatch(
                        resource ->
                            resource.metadata().uid().equals(item.uid())
                                && resource.metadata().generation() >= generationOf(item)))
        .map(
            item ->
                "generation %d of %s was accepted, and is lost"
                    .formatted(item.generation(), item.key()));
  }

  private static Stream<String> writesThatShareAGeneration(TrialEvidence evidence) {
    return regressions(
            stored(evidence).filter(item -> item.action() != Accepted.Effect.UNCHANGED).toList(),
            item -> String.valueOf(item.uid()),
            (earlier, later) -> generationOf(later) <= generationOf(earlier))
        .map(
            item ->
                "two writes of %s were accepted as generation %d"
                    .formatted(item.key(), item.generation()));
  }

  private static Stream<String> desiredStatesThatWentBack(TrialEvidence evidence) {
    return regressions(
            evidence.desiredStates(),
            desired -> desired.key().toString(),
            DurabilityCheck::goesBack)
        .map(
            desired ->
                "%s went back to generation %d"
                    .formatted(desired.key(), desired.metadata().generation()));
  }

  private static boolean goesBack(Desired earlier, Desired later) {
    if (!earlier.metadata().uid().equals(later.metadata().uid())) {
      return later.metadata().creationTimestamp().isBefore(earlier.metadata().creationTimestamp());
    }
    long gain = later.metadata().generation() - earlier.metadata().generation();
    return gain < 0 || (gain == 0 && !later.spec().equals(earlier.spec()));
  }

  private static Stream<String> statusesThatWentBack(TrialEvidence evidence) {
    List<StatusUpdate> statuses = evidence.statuses();
    Map<String, Integer> firstSeen = new HashMap<>();
    statuses.forEach(update -> firstSeen.putIfAbsent(update.uid(), firstSeen.size()));
    return regressions(
            statuses,
            update -> update.key().toString(),
            (earlier, later) ->
                later.uid().equals(earlier.uid())
                    ? later.status().observedGeneration() < earlier.status().observedGeneration()
                    : firstSeen.getOrDefault(later.uid(), 0)
                        < firstSeen.getOrDefault(earlier.uid(), 0))
        .map(
            update ->
                "the status of %s went back to generation %d of %s"
                    .formatted(update.key(), update.status().observedGeneration(), update.uid()));
  }

  /** Users only ever count the {@code version} of their ConfigMaps up. */
  private static Stream<String> objectsThatWentBack(TrialEvidence evidence) {
    return regressions(
            evidence.workloadCalls().stream()
                .filter(call -> call.bySlipway() && call.mayHaveLanded() && versionIn(call) >= 0)
                .sorted(Comparator.comparing(ApiCall::at))
                .toList(),
            ApiCall::object,
            (earlier, later) -> versionIn(later) < versionIn(earlier))
        .map(
            call ->
                "%s was set back to version %d at %s"
                    .formatted(call.object(), versionIn(call), call.at()));
  }

  private static Stream<String> eventsWithTwoAnswers(TrialEvidence evidence) {
    List<CloudEvent> replies =
        evidence.inOrder(TopicRecorder.NAMES.specReplies()).stream()
            .flatMap(record -> record.event().stream())
            .toList();
    return regressions(
            replies,
            reply -> String.valueOf(reply.correlationid()),
            (earlier, later) -> !later.data().equals(earlier.data()))
        .map(reply -> "the event " + reply.correlationid() + " got two different answers");
  }

  /** Each item that is wrong after the one before it in its group. */
  private static <T> Stream<T> regressions(
      List<T> inOrder, Function<T, String> groupOf, BiPredicate<T, T> wrong) {
    List<T> found = new ArrayList<>();
    for (List<T> group : inOrder.stream().collect(groupingBy(groupOf)).values()) {
      for (int i = 1; i < group.size(); i++) {
        if (wrong.test(group.get(i - 1), group.get(i))) {
          found.add(group.get(i));
        }
      }
    }
    return found.stream();
  }

  /** Secrets have no generation. */
  private static Stream<Accepted.Item> stored(TrialEvidence evidence) {
    return evidence.journal().all(UserEvent.Stored.class).stream()
        .map(UserEvent.Stored::item)
        .filter(item -> item.generation() != null);
  }

  private static long generationOf(Accepted.Item item) {
    return Objects.requireNonNull(item.generation());
  }

  private static int versionIn(ApiCall call) {
    return call.request().at("/data/version").asInt(-1);
  }
}
