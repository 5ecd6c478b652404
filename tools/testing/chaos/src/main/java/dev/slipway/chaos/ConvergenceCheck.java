package dev.slipway.chaos;

import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.evidence.UserJournal;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.TopicRecord;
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

/** Checks that every resource settles after the faults, and that the topics agree with the API. */
record ConvergenceCheck(ChaosSite site, UserJournal journal) {

  /** Throws with the remaining problems if the site does not converge in time. */
  void await() {
    Eventually.run(
        "the site to converge",
        () -> {
          site.requireReady();
          List<Resource> resources = site.gateways().listAll();
          List<String> problems = new ArrayList<>(topicProblems(resources));
          resources.stream()
              .filter(resource -> !isSettled(resource))
              .forEach(
                  resource ->
                      problems.add(
                          resource.key() + " is " + resource.status().condition(Condition.READY)));
          if (!problems.isEmpty()) {
            throw new IllegalStateException(String.join("; ", problems));
          }
        });
  }

  private boolean isSettled(Resource resource) {
    boolean mayWait =
        journal.all(UserEvent.NeverReady.class).contains(new UserEvent.NeverReady(resource.key()))
            || (resource.kind().equals(Kinds.ROLLOUT.name())
                && resource.status().details().has("outcome"));
    return resource.observed() && !resource.metadata().deleting() && (mayWait || resource.ready());
  }

  /** The last record of each key must match what the gateway serves. */
  private List<String> topicProblems(List<Resource> resources) {
    Map<String, Optional<CloudEvent>> desired = lastOfEachKey(TopicRecorder.NAMES.desiredState());
    Map<String, Optional<CloudEvent>> statuses = lastOfEachKey(TopicRecorder.NAMES.status());
    List<String> problems = new ArrayList<>();
    for (Resource resource : resources) {
      String key = resource.key().toString();
      if (take(desired, key, Desired.class)
          .filter(last -> last.metadata().equals(resource.metadata()))
          .isEmpty()) {
        problems.add("the last desired state of " + key + " is not the stored one");
      }
      if (take(statuses, key, StatusUpdate.class)
          .filter(last -> Json.same(last.status(), resource.status()))
          .isEmpty()) {
        problems.add("the last status of " + key + " is not the one that is served");
      }
    }
    for (Map<String, Optional<CloudEvent>> left : List.of(desired, statuses)) {
      left.forEach(
          (key, last) ->
              last.ifPresent(event -> problems.add(key + " is gone, and has a " + event.type())));
    }
    return problems;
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
