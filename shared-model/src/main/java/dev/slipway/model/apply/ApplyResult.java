package dev.slipway.model.apply;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The envelope in which one run's outcomes are published.
 *
 * @param id the same in every part of one result
 * @param subject the key of the resource that was applied
 * @param part from 1 to {@code parts}; both are left out of a result that is whole
 */
public record ApplyResult(
    String apply,
    String id,
    String subject,
    String uid,
    long generation,
    @Nullable String revision,
    String trigger,
    Instant startedAt,
    Instant finishedAt,
    @Nullable Integer part,
    @Nullable Integer parts,
    @JsonInclude(JsonInclude.Include.ALWAYS) List<Outcome.Applied> applied,
    List<Outcome.Pruned> pruned,
    List<Outcome.NotAttempted> notAttempted,
    List<Outcome.Failed> failed) {
  public static final String VERSION = "v1";

  public static ApplyResult of(
      Desired subject,
      @Nullable String revision,
      String trigger,
      Instant startedAt,
      Instant finishedAt,
      Outcomes outcomes) {
    return new ApplyResult(
        VERSION,
        UUID.randomUUID().toString(),
        subject.key().toString(),
        subject.metadata().uid(),
        subject.metadata().generation(),
        revision,
        trigger,
        startedAt,
        finishedAt,
        null,
        null,
        outcomes.applied(),
        outcomes.pruned(),
        outcomes.notAttempted(),
        outcomes.failed());
  }

  /** Tells the envelope from an applier's own shape. */
  public static boolean isEnvelope(@Nullable JsonNode value) {
    return value != null && VERSION.equals(value.path("apply").textValue());
  }

  /** Puts the parts of one result together again; empty while one is missing. */
  public static Optional<ApplyResult> join(List<ApplyResult> received) {
    NavigableMap<Integer, ApplyResult> byNumber = new TreeMap<>();
    received.forEach(piece -> byNumber.put(requireNonNullElse(piece.part(), 1), piece));
    if (received.isEmpty() || byNumber.size() != requireNonNullElse(received.get(0).parts(), 1)) {
      return Optional.empty();
    }
    List<Outcome> all =
        byNumber.values().stream().flatMap(piece -> piece.outcomes().all().stream()).toList();
    return Optional.of(received.get(0).with(all, null, null));
  }

  public Outcomes outcomes() {
    return new Outcomes(applied, pruned, notAttempted, failed);
  }

  /** This result, or numbered parts whose items take at most about this many bytes each. */
  public List<ApplyResult> split(int itemBytes) {
    List<List<Outcome>> groups = new ArrayList<>();
    long used = 0;
    for (Outcome outcome : outcomes().all()) {
      int size = Json.bytes(outcome).length + 1;
      if (groups.isEmpty() || used + size > itemBytes) {
        groups.add(new ArrayList<>());
        used = 0;
      }
      groups.get(groups.size() - 1).add(outcome);
      used += size;
    }
    return groups.size() <= 1
        ? List.of(this)
        : IntStream.range(0, groups.size())
            .mapToObj(i -> with(groups.get(i), i + 1, groups.size()))
            .toList();
  }

  private ApplyResult with(List<Outcome> items, @Nullable Integer number, @Nullable Integer count) {
    Outcomes sorted = Outcomes.of(items);
    return new ApplyResult(
        apply,
        id,
        subject,
        uid,
        generation,
        revision,
        trigger,
        startedAt,
        finishedAt,
        number,
        count,
        sorted.applied(),
        sorted.pruned(),
        sorted.notAttempted(),
        sorted.failed());
  }
}
