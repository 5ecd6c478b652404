package dev.slipway.gateway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.gateway.events.EventRecorder;
import dev.slipway.gateway.maintenance.RetentionCleanup;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@QuarkusTest
@QuarkusTestResource(RealServers.class)
@QuarkusTestResource(AccessSetup.class)
class EventsTest extends GatewayUnderTest {
  @Inject EventRecorder recorder;
  @Inject RetentionCleanup retention;
  @Inject SpecStore specs;

  @Test
  void eachChangeOfStateIsOneEventAndANewMessageIsNone() {
    Resource shop = created("shop");

    report(shop, status("Syncing", "Applying", "1 of 3", null));
    report(shop, status("Syncing", "Applying", "2 of 3", null));
    report(shop, status("Degraded", "Unhealthy", "web crashes: \0", null));
    report(shop, status("Held", "PruneHeld", "", HeldPlan.of("Delete 1", List.of("a"))));
    report(shop, status("Held", "PruneHeld", "", HeldPlan.of("Delete 2", List.of("a", "b"))));
    report(shop, status("Ready", "Ready", "All is well", null));
    report(shop, status("Deleted", "Deleted", "Gone", null));

    awaitEvents(
        "Waiting Applying 1 of 3",
        "Failed Unhealthy web crashes: ",
        "Held AwaitingApproval Delete 1",
        "Held AwaitingApproval Delete 2",
        "Ready Ready All is well",
        "Deleted Deleted Gone");
  }

  @Test
  void replaysAndOtherGatewaysAddNothing() {
    List<byte[]> statuses = flapping("shop", 6, Instant.now());

    IntStream.range(0, 4).parallel().forEach(gateway -> recorder.addStatuses(statuses));
    recorder.addStatuses(statuses.subList(2, 5));

    assertThat(get("events").json().path("items").findValuesAsText("message"))
        .containsExactly("5", "4", "3", "2", "1", "0");
  }

  @Test
  void aStatusThatIsNoNewsWritesNothing() {
    recorder.addStatuses(
        List.of(record("shop", status("Ready", "Ready", "a", null), Instant.now())));
    String before = versionOfBaseline("shop");

    recorder.addStatuses(
        List.of(record("shop", status("Ready", "Ready", "b", null), Instant.now())));

    assertThat(versionOfBaseline("shop")).isEqualTo(before);
    awaitEvents("Ready Ready a");
  }

  @Test
  void healedDriftIsOneEventHoweverOftenItsResultComes() {
    Resource shop = created("shop");
    Outcomes outcomes =
        Outcomes.of(
            List.of(
                new Outcome.Applied("Deployment", "apps", "a/web", Outcome.Change.CREATED, null),
                new Outcome.Applied("Service", null, "a/web", Outcome.Change.UNCHANGED, null)));
    Desired subject = Desired.of(shop.kind(), shop.metadata(), shop.spec());
    ApplyResult heal =
        ApplyResult.of(subject, null, "drift", Instant.now(), Instant.now(), outcomes);
    ApplyResult sync =
        ApplyResult.of(subject, null, "sync", Instant.now(), Instant.now(), outcomes);

    for (ApplyResult result : List.of(heal, heal, sync)) {
      broker.send(
          TOPICS.applyResults(),
          result.subject(),
          Json.text(
              CloudEvent.of("/test", EventTypes.APPLY_RESULT, result.subject(), next(), result)));
    }

    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> get("applications/shop/results").text().contains(sync.id()));
    awaitEvents("Heal DriftHealed Put back Deployment a/web");
  }

  @Test
  void eventsAreFilteredPagedAndFollowed() {
    recorder.addStatuses(flapping("shop", 3, Instant.now()));
    recorder.addStatuses(flapping("cart", 2, Instant.now()));

    JsonNode first = get("events?kind=applications&name=shop&limit=2").json();
    JsonNode second =
        get("events?name=shop&limit=2&continue=" + first.path("continue").asText()).json();
    JsonNode later = get("events?after=" + first.at("/items/0/sequence").asLong()).json();

    assertThat(first.findValuesAsText("message")).containsExactly("2", "1");
    assertThat(second.findValuesAsText("message")).containsExactly("0");
    assertThat(second.has("continue")).isFalse();
    assertThat(later.findValuesAsText("name")).containsExactly("cart", "cart");
    assertThat(get("events?kind=machine").json().path("items")).isEmpty();
    assertThat(get("events?name=a%00").problem().detail()).startsWith("name: ");
    assertThat(get("events?after=x").problem().detail()).startsWith("after: ");
  }

  @Test
  void aCallerGetsTheEventsOfTheNamespacesThatItMayRead() {
    String base = namespace;
    for (String suffix : List.of("-a", "-b", "-c")) {
      namespace = base + suffix;
      recorder.addStatuses(flapping("shop", 1, Instant.now()));
    }

    assertThat(send(request("/api/v1/events")).json().findValuesAsText("namespace"))
        .contains(base + "-a", base + "-b", base + "-c");
    token = newToken("{name: on-call, role: viewer, alsoIn: [" + base + "-a]}");
    assertThat(send(request("/api/v1/events")).json().findValuesAsText("namespace"))
        .containsExactly(base + "-c", base + "-a");
  }

  @Test
  void onlyTheNewestOfEachResourceAreKeptAndNoneForEver() {
    recorder.addStatuses(flapping("quiet", 1, Instant.now()));
    recorder.addStatuses(flapping("old", 1, Instant.now().minus(Duration.ofDays(15))));
    recorder.addStatuses(flapping("noisy", 120, Instant.now()));

    retention.dropOldEvents();

    assertThat(get("events?name=quiet").json().path("items")).hasSize(1);
    assertThat(get("events?name=old").json().path("items")).isEmpty();
    assertThat(get("events?name=noisy&limit=500").json().findValuesAsText("message"))
        .hasSize(100)
        .startsWith("119");
  }

  private Resource created(String name) {
    apply(application(name, "a"));
    return resource("applications/" + name);
  }

  private void awaitEvents(String... oldestFirst) {
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .untilAsserted(
            () -> {
              List<String> said = new ArrayList<>();
              for (JsonNode event : get("events").json().path("items")) {
                said.add(
                    0,
                    Stream.of("type", "reason", "message")
                        .map(field -> event.path(field).asText())
                        .collect(joining(" ")));
              }
              assertThat(said).containsExactly(oldestFirst);
            });
  }

  private String versionOfBaseline(String name) {
    return specs.transact(
        catalog ->
            catalog
                .transaction()
                .sql(
                    "select cast(xmin as text) from event_baseline where uid = ?1",
                    String.class,
                    namespace + name)
                .get(0));
  }

  private List<byte[]> flapping(String name, int count, Instant time) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> record(name, status("Syncing", i % 2 == 0 ? "Even" : "Odd", "" + i, null), time))
        .toList();
  }

  private byte[] record(String name, Status status, Instant time) {
    ResourceKey key = Kinds.APPLICATION.key(namespace, name);
    StatusUpdate update = StatusUpdate.of(key, namespace + name, status);
    return Json.bytes(
        CloudEvent.of("/test", EventTypes.STATUS, key.toString(), next(), update).withTime(time));
  }

  private static Status status(String phase, String reason, String message, HeldPlan held) {
    Condition.Truth truth = phase.equals("Ready") ? Condition.Truth.TRUE : Condition.Truth.FALSE;
    Condition ready = new Condition(Condition.READY, truth, reason, message, null, Instant.now());
    return new Status(1, phase, List.of(ready), held, List.of(), Json.object());
  }
}
