package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.model.Condition;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import java.util.Optional;
import java.util.stream.Stream;

/** Every status that is not Ready says what it waits for, since when, and what to do. */
final class WaitReasonCheck {
  private WaitReasonCheck() {}

  static Stream<String> breaches(TrialEvidence evidence) {
    return Stream.concat(
        evidence.statuses().stream()
            .flatMap(update -> unexplainedWait(update.key(), update.status()).stream()),
        evidence.resources().stream()
            .flatMap(resource -> unexplainedWait(resource.key(), resource.status()).stream()));
  }

  private static Optional<String> unexplainedWait(ResourceKey key, Status status) {
    // What is deleted waits for nothing more.
    boolean explained =
        status.phase().equals(Status.DELETED)
            || status
                .condition(Condition.READY)
                .filter(ready -> ready.holds() || explains(ready))
                .isPresent();
    return explained
        ? Optional.empty()
        : Optional.of(
            "%s was %s and did not say why, since when or what to do: %s"
                .formatted(key, status.phase(), status.conditions()));
  }

  private static boolean explains(Condition ready) {
    return ready.lastTransitionTime() != null
        && Stream.of(ready.reason(), ready.message(), ready.advice())
            .allMatch(text -> text != null && !text.isBlank());
  }
}
