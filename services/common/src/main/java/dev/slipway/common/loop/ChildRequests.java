package dev.slipway.common.loop;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.store.Transaction;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One resource's requests to the gateway. A request that has not shown its effect is repeated, but
 * not at every run.
 */
final class ChildRequests {
  static final Duration REPEAT_AFTER = Duration.ofSeconds(15);

  /**
   * {@code seen} is the stored version when it was asked, so that a change in between makes it a
   * new request.
   */
  private record Request(ResourceKey key, String type, JsonNode data, String seen) {}

  private final Set<Request> wanted = new LinkedHashSet<>();
  private final Map<Request, Instant> sent = new HashMap<>();

  void beginRun() {
    wanted.clear();
  }

  void apply(
      ChildResource child,
      String namespace,
      List<OwnerReference> owners,
      Optional<Desired> stored) {
    wanted.add(
        new Request(
            child.kind().key(namespace, child.name()),
            EventTypes.SPEC_APPLY,
            child.document(namespace, owners),
            stored.map(present -> present.metadata().resourceVersion()).orElse("")));
  }

  void delete(Desired stored) {
    ResourceKey key = stored.key();
    DeleteRequest request =
        new DeleteRequest(key.kind(), key.namespace(), key.name(), stored.metadata().uid(), false);
    wanted.add(new Request(key, EventTypes.SPEC_DELETE, Json.tree(request), ""));
  }

  /** The children that this run asked for and that are not as asked yet. */
  Set<ResourceKey> outstanding() {
    return wanted.stream().map(Request::key).collect(toSet());
  }

  boolean anyDue(Instant now) {
    return wanted.stream().anyMatch(request -> due(request, now));
  }

  void publishDue(Transaction transaction, Topics topics, Instant now) {
    sent.keySet().retainAll(wanted);
    for (Request request : wanted) {
      if (due(request, now)) {
        transaction.publish(topics.childSpec(), request.key(), request.type(), request.data());
        sent.put(request, now);
      }
    }
  }

  private boolean due(Request request, Instant now) {
    Instant last = sent.get(request);
    return last == null || !now.isBefore(last.plus(REPEAT_AFTER));
  }
}
