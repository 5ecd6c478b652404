package dev.slipway.gateway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.store.Stores;
import dev.slipway.gateway.kafka.Batches;
import dev.slipway.gateway.kafka.KafkaAdmission;
import dev.slipway.gateway.kafka.ReceiptRecovery;
import dev.slipway.gateway.maintenance.RetentionCleanup;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;
import org.eclipse.microprofile.config.ConfigProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
@QuarkusTestResource(RealServers.class)
class KafkaApiTest extends GatewayUnderTest {
  @Inject SpecStore specs;
  @Inject RetentionCleanup retention;
  @Inject KafkaAdmission admission;
  @Inject ReceiptRecovery lostReceipts;
  @Inject Stores stores;

  @Test
  void appliesABareResourceAndAnswersItsPosition() {
    JsonNode reply = replyTo(broker.send(TOPICS.spec(), null, application("shop", "a")));

    assertThat(reply.path("type").asText()).isEqualTo(EventTypes.SPEC_ACCEPTED);
    assertThat(reply.at("/data/items/0/uid").asText())
        .isEqualTo(resource("applications/shop").metadata().uid());
  }

  @Test
  void appliesABinaryEvent() {
    broker.send(
        TOPICS.spec(),
        null,
        application("shop", "a"),
        "ce_specversion",
        "1.0",
        "ce_id",
        namespace,
        "ce_source",
        "/ci",
        "ce_type",
        EventTypes.SPEC_APPLY);

    assertThat(replyTo(namespace).at("/data/items/0/action").asText()).isEqualTo("created");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRepeatedEventIsAnsweredAgainAndNotAppliedAgain(boolean restored) {
    CloudEvent first = event(EventTypes.SPEC_APPLY, 1, application("shop", "a"));
    replyTo(publish(TOPICS.spec(), first));
    apply(application("shop", "b"));
    if (restored) {
      sql("delete from receipt returning id");
      // At 0, since the running gateway would stop at a new mark.
      sql("insert into last_restore values (0, false) returning 'marked'");
      lostReceipts.recover(stores.open("gateway"));
      sql("delete from last_restore returning 'settled'");
    }

    publish(TOPICS.spec(), first);

    List<JsonNode> replies =
        await()
            .until(
                () ->
                    broker.events(
                        TOPICS.specReplies(),
                        reply -> reply.path("correlationid").asText().equals(first.id())),
                all -> all.size() == 2);
    assertThat(replies.get(1).path("data")).isEqualTo(replies.get(0).path("data"));
    assertThat(resource("applications/shop").spec().at("/source/git/path").asText()).isEqualTo("b");
  }

  @Test
  void aDeleteInAnAbortedTransactionDeletesNothing() {
    apply(application("shop", "a"));
    CloudEvent delete =
        event(
            EventTypes.SPEC_DELETE,
            1,
            "{kind: Application, namespace: " + namespace + ", name: shop}");
    CloudEvent later = event(EventTypes.SPEC_APPLY, 2, application("other", "a"));

    try (var producer = producerWith(Map.of("transactional.id", namespace))) {
      producer.initTransactions();
      producer.beginTransaction();
      var unusedAborted =
          producer.send(new ProducerRecord<>(TOPICS.spec(), namespace, Json.text(delete)));
      producer.flush();
      producer.abortTransaction();
      producer.beginTransaction();
      var unusedCommitted =
          producer.send(new ProducerRecord<>(TOPICS.spec(), namespace, Json.text(later)));
      producer.commitTransaction();
    }

    assertThat(replyTo(later.id()).path("type").asText()).isEqualTo(EventTypes.SPEC_ACCEPTED);
    assertThat(resource("applications/shop").metadata().deleting()).isFalse();
  }

  @Test
  void aRequestWhoseReplyFitsNoRecordIsRefusedWhole() throws Exception {
    namespace = namespace + "x".repeat(63 - namespace.length());
    String spec = "{kubeconfigSecretRef: {name: s, key: k}}";
    String documents =
        IntStream.range(0, 17_000)
            .mapToObj(i -> document("ExternalCluster", "c%062d".formatted(i), spec))
            .collect(joining("---\n"));

    try (var producer =
        producerWith(Map.of("compression.type", "gzip", "max.request.size", 16 << 20))) {
      JsonNode reply = replyTo(producer.send(new ProducerRecord<>(TOPICS.spec(), documents)).get());

      assertThat(reply.at("/data/detail").asText()).endsWith("4 MiB; send fewer resources at once");
    }
    assertThat(get("externalclusters/c%062d".formatted(0)).status()).isEqualTo(404);
  }

  @Test
  void aLowerSequenceIsRefusedEvenAfterADelete() {
    publish(TOPICS.spec(), event(EventTypes.SPEC_APPLY, 1, application("shop", "a")));
    publish(
        TOPICS.spec(),
        event(
            EventTypes.SPEC_DELETE,
            3,
            "{kind: Application, namespace: " + namespace + ", name: shop, orphan: true}"));

    JsonNode reply =
        replyTo(publish(TOPICS.spec(), event(EventTypes.SPEC_APPLY, 2, application("shop", "b"))));

    assertThat(reply.path("type").asText()).isEqualTo(EventTypes.SPEC_REJECTED);
    assertThat(reply.at("/data/detail").asText()).startsWith("sequence: 2 is lower than 3");
    assertThat(get("applications/shop").status()).isEqualTo(404);
  }

  @Test
  void eachEventOfOneTransactionSeesThoseBeforeItAndIsAnsweredOnItsOwn() {
    CloudEvent first = event(EventTypes.SPEC_APPLY, 1, application("shop", "a"));
    List<CloudEvent> events =
        List.of(
            first,
            event(EventTypes.SPEC_APPLY, 3, application("shop", "b")),
            event(EventTypes.SPEC_APPLY, 2, application("shop", "late")),
            event(EventTypes.SPEC_APPLY, 4, document("Application", "broken", "{}")),
            event(EventTypes.SPEC_APPLY, 5, application("mail", "a")),
            event(
                EventTypes.SPEC_DELETE,
                6,
                "{kind: Application, namespace: " + namespace + ", name: mail, orphan: true}"),
            event(EventTypes.SPEC_APPLY, 7, application("mail", "b")),
            first);

    Batches.admit(admission, TOPICS.spec(), events);

    assertThat(
            events.stream()
                .map(event -> replyTo(event.id()).at("/data/items/0/action").asText("rejected")))
        .containsExactly(
            "created",
            "updated",
            "rejected",
            "rejected",
            "created",
            "orphaned",
            "created",
            "created");
    assertThat(resource("applications/shop").metadata().generation()).isEqualTo(2);
    assertThat(resource("applications/shop").spec().at("/source/git/path").asText()).isEqualTo("b");
    assertThat(resource("applications/mail").spec().at("/source/git/path").asText()).isEqualTo("b");
    JsonNode late =
        replyTo(publish(TOPICS.spec(), event(EventTypes.SPEC_APPLY, 2, application("shop", "c"))));
    assertThat(late.at("/data/detail").asText()).startsWith("sequence: 2 is lower than 3");
  }

  @Test
  void aUsersSequenceIsKeptWhileItsResourceExistsAndForAYearAfter() {
    replyTo(publish(TOPICS.spec(), event(EventTypes.SPEC_APPLY, 2, application("shop", "a"))));
    String key = "Application/" + namespace + "/shop";
    passDays(1000);
    call("DELETE", "applications/shop?orphan=true", "");

    passDays(364);
    assertThat(keysWithASequence()).contains(key);

    // An event that is refused shows that the source still sends, so the year begins anew.
    replyTo(publish(TOPICS.spec(), event(EventTypes.SPEC_APPLY, 1, application("shop", "b"))));
    assertThat(get("applications/shop").status()).isEqualTo(404);
    passDays(364);
    assertThat(keysWithASequence()).contains(key);

    passDays(2);
    assertThat(keysWithASequence()).doesNotContain(key);
  }

  @Test
  void aServicesSequenceGoesTwoWeeksAfterItsChild() {
    String key = "HostClaim/" + namespace + "/cp";
    publish(
        TOPICS.childSpec(),
        event(
            EventTypes.SPEC_DELETE,
            1,
            "{kind: HostClaim, namespace: " + namespace + ", name: cp}"));
    await().atMost(KafkaTestClient.PATIENCE).until(() -> keysWithASequence().contains(key));

    passDays(13);
    assertThat(keysWithASequence()).contains(key);

    passDays(2);
    assertThat(keysWithASequence()).doesNotContain(key);
  }

  private void passDays(int days) {
    retention.dropOldSequences();
    sql(
        "update source_sequence set gone_since = gone_since - interval '"
            + days
            + " days' returning id");
    retention.dropOldSequences();
  }

  private List<String> keysWithASequence() {
    return sql("select resource_key from source_sequence");
  }

  private List<String> sql(String statement) {
    return specs.transact(catalog -> catalog.transaction().sql(statement, String.class));
  }

  @Test
  void anEventThatIsNestedTooDeepIsAnsweredWithTheLimit() {
    String id = "deep-" + namespace;
    broker.send(
        TOPICS.spec(),
        id,
        """
        {"data": %s, "specversion": "1.0", "id": "%s", "source": "test", "type": "%s"}"""
            .formatted("[".repeat(5000) + "]".repeat(5000), id, EventTypes.SPEC_APPLY));

    assertThat(replyTo(id).at("/data/detail").asText()).contains("limit");
  }

  @Test
  void garbageIsReportedWithoutItsValueAndBlocksNothing() {
    apply(application("shop", "a"));
    String key = "Application/" + namespace + "/shop";
    List<RecordMetadata> garbage =
        Stream.of(
                "hunter2",
                "{\"hunter2\": ",
                "hunter2: 1\nhunter2: 2",
                "a: !hunter2!b c",
                "\0\1",
                "",
                null,
                "{\"specversion\": \"1.0\"}")
            .map(value -> broker.send(TOPICS.spec(), key, value))
            .toList();

    replyTo(broker.send(TOPICS.spec(), key, application("shop", "b")));

    List<JsonNode> letters = broker.events(TOPICS.deadLetter(), event -> true);
    assertThat(letters)
        .extracting(letter -> letter.path("subject").asText())
        .containsAll(garbage.stream().map(KafkaApiTest::position).toList());
    assertThat(letters.toString()).doesNotContain("hunter2");
    assertThat(resource("applications/shop").metadata().deleting()).isFalse();
  }

  @Test
  void refusesSecretsOwnersAndSlipwaysOwnKinds() {
    String documents =
        String.join(
            "---\n",
            controlPlane("inline", ", talosConfig: {generateType: none, data: hunter2}"),
            "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: hunter2}\n",
            application("owned", "a")
                .replace(
                    "namespace:",
                    "ownerReferences: [{kind: Cluster, name: a, uid: b}], namespace:"),
            document("Host", "host-1", "{}"));

    JsonNode reply = replyTo(broker.send(TOPICS.spec(), null, documents));

    assertThat(reply.findValuesAsText("field"))
        .containsExactlyInAnyOrder(
            "spec.talosConfig.data", "kind", "metadata.ownerReferences", "kind");
    assertThat(reply.toString()).doesNotContain("hunter2");
  }

  @Test
  void refusesASecretThatWasMovedOutOfAnotherResource() {
    apply(controlPlane("cp", ", talosConfig: {generateType: none, data: hunter2}"));
    String copy = document("Machine", "copy", resource("machines/cp").spec().toString());

    assertThat(replyTo(broker.send(TOPICS.spec(), null, copy)).findValuesAsText("field"))
        .containsExactly("spec.talosConfig.dataFrom.name");
  }

  @Test
  void aClaimOutlivesTheDeleteOfItsMachineUntilTheMachineLetsGo() {
    apply(controlPlane("cp", ""));
    publish(
        TOPICS.childSpec(),
        event(EventTypes.SPEC_APPLY, 1, claimOf(resource("machines/cp").metadata().uid())));
    await().atMost(KafkaTestClient.PATIENCE).until(() -> get("hostclaims/cp").status() == 200);

    assertThat(call("DELETE", "hostclaims/cp", "").status()).isEqualTo(403);
    call("DELETE", "machines/cp", "");
    String claim = claimOf(resource("machines/cp").metadata().uid());
    publish(
        TOPICS.childSpec(),
        event(
            EventTypes.SPEC_APPLY,
            2,
            claim.replace(
                "userDataSecret",
                "requests: {care: {disks: [sdb], eraseDisks: false}}, userDataSecret")));
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> resource("hostclaims/cp").metadata().generation() == 2);
    assertThat(resource("hostclaims/cp").metadata().deleting()).isFalse();

    publish(
        TOPICS.childSpec(),
        event(
            EventTypes.SPEC_DELETE,
            3,
            "{kind: HostClaim, namespace: " + namespace + ", name: cp}"));
    await().until(() -> resource("hostclaims/cp").metadata().deleting());
  }

  @Test
  void aRefusedChildIsNotedOnItsOwner() {
    apply(controlPlane("cp", ""));
    call("DELETE", "machines/cp", "");
    Resource machine = resource("machines/cp");

    publish(TOPICS.childSpec(), event(EventTypes.SPEC_APPLY, 1, claimOf(machine.metadata().uid())));

    JsonNode owner =
        broker.awaitEvent(
            TOPICS.desiredState(),
            event ->
                event.path("subject").asText().equals(machine.key().toString())
                    && event.path("data").has("refusedChildren"));
    assertThat(owner.at("/data/refusedChildren").toString())
        .contains("HostClaim/" + namespace + "/cp", "its owner is gone, or is being deleted");
    assertThat(get("hostclaims/cp").status()).isEqualTo(404);
  }

  @Test
  void fillsTheDesiredStateAgainAfterItsTopicIsDeleted() {
    apply(application("shop", "a"));
    Resource shop = resource("applications/shop");
    await().until(() -> broker.last(TOPICS.desiredState(), shop.key()).isPresent());
    String firstEvent = broker.last(TOPICS.desiredState(), shop.key()).orElseThrow().value();

    broker.deleteTopic(TOPICS.desiredState());

    JsonNode again =
        await()
            .atMost(KafkaTestClient.PATIENCE)
            .ignoreExceptions()
            .until(
                () -> {
                  try (KafkaTestClient fresh = newBroker()) {
                    return fresh
                        .last(TOPICS.desiredState(), shop.key())
                        .filter(record -> !record.value().equals(firstEvent))
                        .map(record -> Json.read(record.value(), JsonNode.class))
                        .orElseThrow();
                  }
                },
                Objects::nonNull);
    assertThat(again.path("data")).isEqualTo(Json.read(firstEvent, JsonNode.class).path("data"));
  }

  @Test
  void publishesATombstoneAgainThatItsTopicHasLost() {
    apply(application("shop", "a"));
    ResourceKey shop = resource("applications/shop").key();
    call("DELETE", "applications/shop?orphan=true", "");
    await()
        .until(
            () ->
                broker
                    .last(TOPICS.desiredState(), shop)
                    .filter(last -> last.value() == null)
                    .isPresent());
    long first = broker.last(TOPICS.desiredState(), shop).orElseThrow().offset();

    broker.deleteRecords(TOPICS.desiredState());

    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(
            () ->
                broker
                    .last(TOPICS.desiredState(), shop)
                    .filter(last -> last.value() == null && last.offset() > first)
                    .isPresent());
  }

  private static KafkaProducer<String, String> producerWith(Map<String, Object> own) {
    Map<String, Object> settings = new HashMap<>(own);
    settings.put(
        "bootstrap.servers",
        ConfigProvider.getConfig().getValue("kafka.bootstrap.servers", String.class));
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  private String claimOf(String machineUid) {
    return document(
            "HostClaim",
            "cp",
            "{clusterRef: edge, hostSelector: {}, image: {url: 'http://images.example.com/a.raw', checksum: abc}, userDataSecret: s}")
        .replace(
            "namespace:",
            "ownerReferences: [{kind: Machine, name: cp, uid: '" + machineUid + "'}], namespace:");
  }

  private CloudEvent event(String type, long sequence, String data) {
    return CloudEvent.of(
        "/" + namespace, type, null, sequence, Documents.read(data).get(0).content());
  }

  private String publish(String topic, CloudEvent event) {
    broker.send(topic, namespace, Json.text(event));
    return event.id();
  }

  private JsonNode replyTo(RecordMetadata record) {
    return replyTo(position(record));
  }

  private JsonNode replyTo(String id) {
    return broker.awaitEvent(
        TOPICS.specReplies(), reply -> reply.path("correlationid").asText().equals(id));
  }

  private static String position(RecordMetadata record) {
    return record.topic() + "/" + record.partition() + "/" + record.offset();
  }
}
