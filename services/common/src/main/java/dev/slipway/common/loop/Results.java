package dev.slipway.common.loop;

import dev.slipway.model.Action;
import dev.slipway.model.Brief;
import dev.slipway.model.Desired;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Ledger;
import dev.slipway.model.apply.Outcomes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's apply results, held to the contract.
 *
 * @param toPublish those that tell something new
 * @param breaches the items that the applier counted twice or not at all; they are published as
 *     failed
 * @param digest of the last result, by which the next run knows a repetition
 */
record Results(List<ApplyResult> toPublish, List<String> breaches, @Nullable String digest) {
  private static final String WROTE = "wrote";

  /** A result that a run is still filling in. */
  record Open(
      Desired subject,
      Ledger ledger,
      @Nullable String revision,
      String trigger,
      Instant startedAt) {}

  /**
   * A result that wrote nothing and equals the last one is left out, unless a person asked for it.
   */
  static Results close(List<Open> opened, @Nullable String lastDigest, boolean asked, Instant now) {
    List<ApplyResult> toPublish = new ArrayList<>();
    List<String> breaches = new ArrayList<>();
    String digest = lastDigest;
    for (Open open : opened) {
      List<ApplyRef> plan = open.ledger().plan();
      Outcomes reported = open.ledger().outcomes();
      List<String> wrong =
          Stream.concat(reported.overlapping().stream(), reported.unaccounted(plan).stream())
              .toList();
      Outcomes outcomes = wrong.isEmpty() ? reported : reported.withBreachesAsFailed(plan);
      breaches.addAll(wrong);
      String previous = digest;
      // One that wrote is published whatever came before, so it needs no digest.
      digest =
          outcomes.changedAnything()
              ? WROTE
              : Digests.sha256(
                  Json.bytes(
                      List.of(
                          open.subject().metadata().generation(),
                          String.valueOf(open.revision()),
                          outcomes)));
      // The answer to a sync may come in a later run than the one that acknowledged it.
      boolean answersSync = open.trigger().equals(Action.Verb.SYNC.wireName());
      if (asked || answersSync || outcomes.changedAnything() || !digest.equals(previous)) {
        toPublish.add(
            ApplyResult.of(
                open.subject(),
                open.revision(),
                open.trigger(),
                inMillis(open.startedAt()),
                inMillis(now),
                outcomes));
      }
    }
    return new Results(toPublish, breaches, digest);
  }

  /** An applier that broke the contract is not believed when it says that all is well. */
  Report verdictOn(Report report) {
    return breaches.isEmpty()
        ? report
        : Report.retrying(
            "Error",
            "ResultIncomplete",
            "The run did not account for exactly one outcome of " + Brief.list(breaches, 1),
            "This is a fault of Slipway. The result lists those items as failed, and the run is tried again.");
  }

  private static Instant inMillis(Instant time) {
    return time.truncatedTo(ChronoUnit.MILLIS);
  }
}
