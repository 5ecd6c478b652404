package dev.slipway.chaos.check;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.model.Desired;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Each apply result lists every declared object once, and claims no write that was not made. */
final class ApplyResultCheck {
  private static final List<String> APPLIERS =
      List.of("HostClaim", "Cluster", "Machine", "MachinePool", "AddonSet", "Application");

  private ApplyResultCheck() {}

  static Stream<String> breaches(TrialEvidence evidence) {
    List<ApplyResult> results = evidence.results();
    Map<String, List<ApplyRef>> plans = plans(evidence);
    return Stream.of(
            APPLIERS.stream()
                .filter(
                    kind ->
                        results.stream()
                            .noneMatch(result -> result.subject().startsWith(kind + "/")))
                .map(kind -> "no result is about a " + kind),
            evidence.statuses().stream()
                .filter(
                    update ->
                        update.status().conditions().stream()
                            .anyMatch(each -> each.reason().equals("ResultIncomplete")))
                .map(update -> "the chassis had to correct a result of " + update.key()),
            results.stream().flatMap(result -> miscounted(result, plans)),
            overstated(
                evidence,
                "created",
                outcome ->
                    outcome instanceof Outcome.Applied applied
                        && applied.action() == Outcome.Change.CREATED,
                call -> !call.isDelete() && call.code() != 200),
            overstated(
                evidence,
                "deleted",
                outcome -> outcome instanceof Outcome.Pruned pruned && pruned.deleted(),
                ApiCall::isDelete))
        .flatMap(breaches -> breaches);
  }

  private static Stream<String> miscounted(ApplyResult result, Map<String, List<ApplyRef>> plans) {
    // A withdrawal plans only to remove a canary's copies, which no user has declared.
    List<ApplyRef> plan =
        "withdrawal".equals(result.trigger())
            ? List.of()
            : plans.getOrDefault(
                result.revision(),
                plans.getOrDefault(result.uid() + "/" + result.generation(), List.of()));
    return Stream.concat(
            result.outcomes().overlapping().stream().map(item -> item + " twice"),
            result.outcomes().unaccounted(plan).stream().map(item -> "nothing for " + item))
        .map(fault -> "result %s of %s lists %s".formatted(result.id(), result.subject(), fault));
  }

  /** What Applications have declared: by commit, or by uid and generation if it is inline. */
  private static Map<String, List<ApplyRef>> plans(TrialEvidence evidence) {
    Map<String, List<ApplyRef>> plans = new HashMap<>();
    evidence
        .journal()
        .all(UserEvent.Committed.class)
        .forEach(commit -> plans.put(commit.revision(), commit.objects()));
    for (Desired desired : evidence.desiredStates()) {
      // A deletion's plan is what exists, which may be less than what is declared.
      if (!desired.metadata().deleting()) {
        String namespace = desired.spec().path("targetNamespace").asText();
        plans.put(
            desired.metadata().uid() + "/" + desired.metadata().generation(),
            desired
                .spec()
                .at("/source/inline")
                .valueStream()
                .map(
                    object ->
                        ApplyRef.of(
                            object.path("kind").asText(),
                            null,
                            namespace,
                            object.at("/metadata/name").asText()))
                .toList());
      }
    }
    return plans;
  }

  private static Stream<String> overstated(
      TrialEvidence evidence, String change, Predicate<Outcome> claims, Predicate<ApiCall> does) {
    return evidence.results().stream()
        .filter(result -> result.subject().startsWith("Application/"))
        .flatMap(result -> result.outcomes().all().stream())
        .filter(claims)
        .collect(groupingBy(Outcome::ref, counting()))
        .entrySet()
        .stream()
        .filter(
            claimed ->
                claimed.getValue()
                    > evidence.workloadCalls().stream()
                        .filter(
                            call ->
                                call.bySlipway()
                                    && call.mayHaveLanded()
                                    && call.isAbout(claimed.getKey()))
                        .filter(does)
                        .count())
        .map(
            claimed ->
                "%s is said to be %s %d times, which is more than it was"
                    .formatted(claimed.getKey().key(), change, claimed.getValue()));
  }
}
