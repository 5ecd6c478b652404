package dev.slipway.gateway.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.events.EventRecorder;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Page;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Keeps each resource's newest apply results, and serves one once all its parts have arrived. */
@Singleton
public class ResultHistory {
  private static final Duration IN_FLIGHT_LIMIT = Duration.ofSeconds(3);
  private static final Duration IN_FLIGHT_CHECK = Duration.ofMillis(25);

  private record Part(String id, int part, String uid, long sequence, String body) {}

  private final SpecStore specs;
  private final ResourceCache cache;
  private final EventRecorder recorder;
  private final int kept;

  ResultHistory(
      SpecStore specs, ResourceCache cache, EventRecorder recorder, GatewayConfig config) {
    this.recorder = recorder;
    this.specs = specs;
    this.cache = cache;
    this.kept = config.resultsKept();
  }

  /** In one transaction. A repeated event, or one of a resource that is gone, adds nothing. */
  public void add(List<CloudEvent> events) {
    specs.write(
        catalog -> {
          List<ApplyResult> results =
              events.stream()
                  .map(event -> event.dataAs(EventTypes.APPLY_RESULT, ApplyResult.class))
                  .toList();
          List<Part> parts =
              IntStream.range(0, events.size())
                  .mapToObj(i -> partOf(events.get(i), results.get(i)))
                  .toList();
          catalog
              .transaction()
              .sql(
                  "insert into apply_result select given.id, given.part, spec.uid, given.sequence, given.body from json_to_recordset(cast(cast(?1 as text) as json)) as given(id text, part integer, uid text, sequence bigint, body text) join spec on spec.uid = given.uid for key share of spec on conflict do nothing returning part",
                  Integer.class,
                  Json.text(parts));
          catalog
              .transaction()
              .sql(
                  "delete from apply_result where result_id in (select result_id from (select result_id, row_number() over (partition by uid order by sequence desc) as place from apply_result where part = 1 and uid = any(string_to_array(?1, ','))) ranked where place > cast(?2 as integer)) returning part",
                  Integer.class,
                  parts.stream().map(Part::uid).distinct().collect(joining(",")),
                  kept);
          recorder.addResults(catalog.transaction(), results);
        });
  }

  private static Part partOf(CloudEvent event, ApplyResult result) {
    // A result's parts are numbered together, so the sequence of its first part orders the results.
    return new Part(
        requireNonNull(result.id()),
        requireNonNullElse(result.part(), 1),
        requireNonNull(result.uid()),
        Long.parseLong(requireNonNull(event.sequence())),
        Json.text(result));
  }

  /** Newest first, from the first below the given sequence. */
  public Page<ApplyResult> page(Desired resource, long below, int size) {
    cache.statusOf(resource).flatMap(Status::lastResultId).ifPresent(this::awaitArrival);
    return specs.transact(
        catalog -> {
          List<Object[]> heads =
              catalog
                  .transaction()
                  .sql(
                      "select result_id, sequence from apply_result where uid = ?1 and part = 1 and sequence < ?2 order by sequence desc limit cast(?3 as integer)",
                      Object[].class,
                      resource.metadata().uid(),
                      below,
                      size + 1);
          List<ApplyResult> results =
              heads.stream()
                  .limit(size)
                  .flatMap(head -> whole(catalog, (String) head[0]).stream())
                  .toList();
          return new Page<>(
              results, heads.size() > size ? heads.get(size - 1)[1].toString() : null);
        });
  }

  /**
   * Waits briefly for the result that the status names, which comes on another topic. Otherwise a
   * client that has seen the status could get an older result as the newest.
   */
  private void awaitArrival(String resultId) {
    Instant deadline = Instant.now().plus(IN_FLIGHT_LIMIT);
    while (specs.transact(catalog -> whole(catalog, resultId)).isEmpty()
        && Instant.now().isBefore(deadline)
        && !Threads.stopping()) {
      Threads.pause(IN_FLIGHT_CHECK);
    }
  }

  private static Optional<ApplyResult> whole(SpecCatalog catalog, String resultId) {
    List<String> parts =
        catalog
            .transaction()
            .sql("select body from apply_result where result_id = ?1", String.class, resultId);
    return ApplyResult.join(
        parts.stream().map(body -> Json.read(body, ApplyResult.class)).toList());
  }
}
