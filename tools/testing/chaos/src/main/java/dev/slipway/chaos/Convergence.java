package dev.slipway.chaos;

import dev.slipway.chaos.evidence.Tape;
import dev.slipway.chaos.site.Patience;
import dev.slipway.chaos.site.Site;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.chaos.work.Entry;
import dev.slipway.chaos.work.Journal;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether a site has come to rest where it should, with no help from anyone. */
record Convergence(Site site, Journal journal) {

  /** Throws, with what is still amiss, if it does not get there. */
  void await() {
    Patience.run(
        "the site to converge",
        () -> {
          site.requireReady();
          List<Resource> resources = site.gateways().listAll();
          List<String> amiss = new ArrayList<>(amissOnTopics(resources));
          resources.stream()
              .filter(resource -> !isAtRest(resource))
              .forEach(
                  resource ->
                      amiss.add(
                          resource.key() + " is " + resource.status().condition(Condition.READY)));
          if (!amiss.isEmpty()) {
            throw new IllegalStateException(String.join("; ", amiss));
          }
        });
  }

  private boolean isAtRest(Resource resource) {
    boolean mayWait =
        journal.all(Entry.Stranded.class).contains(new Entry.Stranded(resource.key()))
            || (resource.kind().equals(Kinds.ROLLOUT.name())
                && resource.status().details().has("outcome"));
    return resource.observed() && !resource.metadata().deleting() && (mayWait || resource.ready());
  }

  /** What compaction would keep must be what the gateway serves, no more and no less. */
  private List<String> amissOnTopics(List<Resource> resources) {
    Map<String, Optional<CloudEvent>> desired = lastOfEachKey(Tape.NAMES.desiredState());
    Map<String, Optional<CloudEvent>> statuses = lastOfEachKey(Tape.NAMES.status());
    List<String> amiss = new ArrayList<>();
    for (Resource resource : resources) {
      String key = resource.key().toString();
      if (take(desired, key, Desired.class)
          .filter(last -> last.metadata().equals(resource.metadata()))
          .isEmpty()) {
        amiss.add("the last desired state of " + key + " is not the stored one");
      }
      if (take(statuses, key, StatusUpdate.class)
          .filter(last -> Json.same(last.status(), resource.status()))
          .isEmpty()) {
        amiss.add("the last status of " + key + " is not the one that is served");
      }
    }
    for (Map<String, Optional<CloudEvent>> left : List.of(desired, statuses)) {
      left.forEach(
          (key, last) ->
              last.ifPresent(event -> amiss.add(key + " is gone, and has a " + event.type())));
    }
    return amiss;
  }

  private Map<String, Optional<CloudEvent>> lastOfEachKey(String topic) {
    Map<String, Optional<CloudEvent>> last = new HashMap<>();
    for (TopicRecord record : site.broker().read(List.of(topic))) {
      last.put(record.key(), record.event());
    }
    return last;
  }

  private static <T> Optional<T> take(
      Map<String, Optional<CloudEvent>> events, String key, Class<T> type) {
    return Optional.ofNullable(events.remove(key))
        .flatMap(event -> event)
        .map(event -> Json.read(event.data(), type));
  }
}
