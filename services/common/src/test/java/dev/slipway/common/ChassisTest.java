package dev.slipway.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.kafka.RecordSender;
import dev.slipway.common.shard.Lease;
import dev.slipway.common.shard.LeaseLost;
import dev.slipway.common.shard.ShardOwnership;
import dev.slipway.common.shard.Shards;
import dev.slipway.common.startup.ServiceStarter;
import dev.slipway.common.store.RestoreMark;
import dev.slipway.common.store.Store;
import dev.slipway.common.store.StoreUnavailable;
import dev.slipway.common.store.Stores;
import dev.slipway.common.store.Transaction;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.TopicFollower;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Push;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Question;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The chassis against a real Kafka and PostgreSQL. The test plays the gateway. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class ChassisTest {
  private static final Topics TOPICS = Topics.DEFAULT;
  private static final AtomicLong SEQUENCE = new AtomicLong(100);
  private static final ApplyRef WEB = ApplyRef.of("Service", "shop/web");
  private static final ApplyRef DB = ApplyRef.of("Service", "shop/db");

  @Inject ServiceStarter chassis;
  @Inject ServiceConfig config;
  @Inject Stores stores;
  @Inject KafkaClients kafka;
  @Inject TopicFollower follower;
  @Inject PreviewChannel previewChannel;
  @Inject ScriptedController controller;
  private KafkaTestClient broker;

  @BeforeEach
  void awaitStart() {
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .pollDelay(Duration.ZERO)
        .untilAsserted(
            () -> assertThat(chassis.troubles()).containsEntry("scripted", Optional.empty()));
    broker =
        new KafkaTestClient(
            ConfigProvider.getConfig().getValue("kafka.bootstrap.servers", String.class));
  }

  @AfterEach
  void closeClients() {
    broker.close();
  }

  @Test
  void adviceNamesANamespaceOtherThanTheDefault() {
    controller.scripts.put(
        "abroad",
        run ->
            Report.waiting(
                "Held",
                new Obstacle("Held", "It waits", "Run: slipway approve application abroad")));
    Desired abroad = application("abroad", "uid-1", 1);
    abroad = abroad.with(abroad.metadata().withNamespace("shop"));

    publish(abroad);
    broker.awaitEvent(
        TOPICS.status(),
        event -> event.toString().contains("slipway approve application abroad -n shop"));

    publish(abroad.withSuspended(true));
    assertThat(
            broker
                .awaitEvent(
                    TOPICS.status(),
                    event -> event.toString().contains("slipway resume application abroad"))
                .toString())
        .contains("slipway resume application abroad -n shop");
  }

  @Test
  void aPushReachesTheControllerOfItsFollowers() {
    previewChannel
        .announce(
            "/test",
            new Push(
                List.of(
                    Kinds.HOST.key("default", "pushed"),
                    Kinds.APPLICATION.key("default", "pushed"))))
        .join();

    await()
        .untilAsserted(
            () ->
                assertThat(controller.lookedFor)
                    .filteredOn(key -> key.name().equals("pushed"))
                    .containsExactly(Kinds.APPLICATION.key("default", "pushed")));
  }

  @Test
  void ignoresALateRecordWithALowerSequence() {
    List<Long> seen = new CopyOnWriteArrayList<>();
    controller.scripts.put(
        "late", run -> Report.ready("Synced", "seen " + seen.add(run.metadata().generation())));
    publish(application("late", "uid-1", 2));
    awaitStatus("late", status -> status.readyAt(2));

    publish(application("late", "uid-1", 1), 1);
    publish(application("late", "uid-1", 3));

    awaitStatus("late", status -> status.readyAt(3));
    assertThat(seen).doesNotContain(1L);
  }

  /** The row says what an earlier process has acted on; this one has never read those records. */
  @Test
  void actsOnNoOlderRecordThanAnEarlierProcessHas() {
    long actedOn = SEQUENCE.addAndGet(10);
    String row =
        "insert into scripted.resource_state (resource_key, uid, shard, status_sequence, progress, seen) values ('%s', 'uid-1', 0, 0, '\"kept\"', '{\"desired\": {\"%s\": %d}}')";
    sql(row.formatted(key("own"), key("own"), actedOn));
    sql(row.formatted(key("tombstoned"), key("tombstoned"), actedOn));
    sql(row.formatted(key("reading"), "ExternalCluster/default/read", actedOn));
    sql("insert into scripted.grave values ('%s', %d, now())".formatted(key("ghost"), actedOn));
    List<String> runs = new CopyOnWriteArrayList<>();
    for (String name : List.of("own", "tombstoned", "reading", "ghost")) {
      controller.scripts.put(
          name,
          run -> {
            long read =
                run.find(Kinds.EXTERNAL_CLUSTER, "read")
                    .map(it -> it.metadata().generation())
                    .orElse(0L);
            runs.add(
                "%s %d %s"
                    .formatted(
                        name,
                        name.equals("reading") ? read : run.metadata().generation(),
                        run.progress().orElse("new")));
            return Report.ready("Synced", "ran");
          });
    }

    publish(externalCluster("read", 1), actedOn - 1);
    publish(application("own", "uid-1", 1), actedOn - 1);
    publish(application("ghost", "uid-1", 1), actedOn - 1);
    tombstone("tombstoned", actedOn - 1);
    follower.awaitCaughtUp(KafkaTestClient.PATIENCE);
    publish(application("reading", "uid-1", 1));
    await()
        .during(Duration.ofSeconds(2))
        .atMost(KafkaTestClient.PATIENCE)
        .untilAsserted(() -> assertThat(runs).isEmpty());

    publish(externalCluster("read", 2), actedOn);
    publish(application("own", "uid-1", 2), actedOn);
    publish(application("tombstoned", "uid-1", 2), actedOn);
    publish(application("ghost", "uid-2", 2));

    await()
        .atMost(KafkaTestClient.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(runs)
                    .containsOnly(
                        "own 2 kept", "tombstoned 2 kept", "reading 2 kept", "ghost 2 new"));
  }

  @Test
  void aRecordThatWasLostAndComesBackOlderIsNotActedOn() {
    long actedOn = SEQUENCE.addAndGet(10);
    sql(
        "insert into scripted.resource_state (resource_key, uid, shard, status_sequence, seen) values ('%s', 'uid-1', 0, 0, '{\"desired\": {\"ExternalCluster/default/lost\": %d}}')"
            .formatted(key("bereft"), actedOn));
    controller.scripts.put(
        "bereft",
        run ->
            Report.ready(
                "Synced", "found " + run.find(Kinds.EXTERNAL_CLUSTER, "lost").isPresent()));
    publish(application("bereft", "uid-1", 1));
    awaitStatus("bereft", status -> status.readyAt(1));

    publish(externalCluster("lost", 1), actedOn - 1);

    Status waiting = awaitStatus("bereft", status -> status.condition("Outdated").isPresent());
    assertThat(waiting.condition("Ready").orElseThrow().message()).isEqualTo("found false");
    publish(externalCluster("lost", 2), actedOn);
    awaitStatus("bereft", status -> status.condition("Outdated").isEmpty());
  }

  @Test
  void twoResourcesThatWaitForEachOthersStatusSaySoAndMendIt() {
    long actedOn = SEQUENCE.addAndGet(10);
    Status ready = Resource.of(application("hen", "uid-1", 1), null).status();
    for (List<String> pair : List.of(List.of("hen", "egg"), List.of("egg", "hen"))) {
      String own = key(pair.get(0));
      sql(
          "insert into scripted.resource_state (resource_key, uid, shard, status_sequence, status, seen) values ('%s', 'uid-1', 0, %d, $$%s$$, '{\"desired\": {}, \"statuses\": {\"%s\": %2$d}}')"
              .formatted(own, actedOn, Json.text(ready), key(pair.get(1))));
      controller.scripts.put(pair.get(0), run -> Report.ready("Synced", "ran"));
    }
    Stream.of("hen", "egg")
        .forEach(
            name ->
                broker.send(
                    TOPICS.status(),
                    key(name),
                    Json.text(
                        CloudEvent.of(
                            "/test",
                            EventTypes.STATUS,
                            key(name),
                            actedOn - 1,
                            StatusUpdate.of(
                                ResourceKey.parse(key(name)).orElseThrow(), "uid-1", ready)))));
    follower.awaitCaughtUp(KafkaTestClient.PATIENCE);

    publish(application("hen", "uid-1", 1));
    Status waiting = awaitStatus("hen", status -> status.condition("Outdated").isPresent());
    assertThat(waiting.condition("Outdated").orElseThrow().message()).contains(key("egg"));
    publish(application("egg", "uid-1", 1));

    assertThat(awaitStatus("hen", status -> status.readyAt(1)).condition("Outdated")).isEmpty();
    awaitStatus("egg", status -> status.readyAt(1));
  }

  @Test
  void storesWhatItHasActedOnAlsoPastARunThatReadsLessAndPastADeletion() {
    controller.scripts.put(
        "noting",
        run ->
            Report.ready(
                "Synced",
                "found "
                    + (run.metadata().generation() == 1
                        && run.find(Kinds.EXTERNAL_CLUSTER, "noted").isPresent())));
    long first = SEQUENCE.addAndGet(4) - 3;
    publish(externalCluster("noted", 1), first);
    follower.awaitCaughtUp(KafkaTestClient.PATIENCE);
    publish(application("noting", "uid-1", 1), first + 1);
    awaitStatus("noting", status -> status.readyAt(1));
    publish(application("noting", "uid-1", 2), first + 2);
    awaitStatus("noting", status -> status.readyAt(2));

    assertThat(
            Json.read(select("seen", "resource_state", "noting"), JsonNode.class).path("desired"))
        .isEqualTo(
            Json.read(
                Json.text(Map.of("ExternalCluster/default/noted", first, key("noting"), first + 2)),
                JsonNode.class));

    tombstone("noting", first + 3);
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(select("sequence", "grave", "noting"))
                    .isEqualTo(Long.toString(first + 3)));
  }

  @Test
  void wakesAResourceWhenWhatItReadAppears() {
    controller.scripts.put(
        "reader",
        run ->
            run.find(Kinds.EXTERNAL_CLUSTER, "later").isPresent()
                ? Report.ready("Synced", "found")
                : Report.waiting("Pending", new Obstacle("Missing", "not there", "apply it")));
    publish(application("reader", "uid-1", 1));
    awaitStatus("reader", status -> status.phase().equals("Pending"));

    publish(externalCluster("later", 1));

    assertThat(awaitStatus("reader", status -> status.readyAt(1)).phase()).isEqualTo("Synced");
  }

  @Test
  void aListIsWokenByWhatEntersOrLeavesItAndByNothingElse() {
    var bySecret =
        new Index<>(
            Kinds.EXTERNAL_CLUSTER, cluster -> Set.of(cluster.spec().kubeconfigSecretRef().name()));
    AtomicLong runs = new AtomicLong();
    controller.scripts.put(
        "lister",
        run -> {
          runs.incrementAndGet();
          return Report.ready("Found" + run.list(bySecret, "mine").size(), "listed");
        });
    publish(application("lister", "uid-1", 1));
    awaitStatus("lister", status -> status.phase().equals("Found0"));
    long before = runs.get();

    publish(externalCluster("unlisted", 1));
    publish(application("bystander", "uid-1", 1));
    awaitStatus("bystander", status -> true);
    assertThat(runs).hasValue(before);

    Desired listed = externalCluster("listed", 1);
    publish(
        listed.with(
            listed.metadata(),
            Json.tree(
                new ExternalClusterSpec(new SecretKeyRef("mine", "k"), null, null, List.of()))));
    awaitStatus("lister", status -> status.phase().equals("Found1"));
    publish(externalCluster("listed", 2));
    awaitStatus("lister", status -> status.phase().equals("Found0"));
  }

  @Test
  void aRunThatThrowsStillAccountsForItsPlanAndIsTriedAgain() {
    AtomicBoolean first = new AtomicBoolean(true);
    controller.scripts.put(
        "thrower",
        run -> {
          if (first.getAndSet(false)) {
            run.plan(List.of(WEB, DB)).atRevision("abc").applied(WEB, Outcome.Change.CREATED, "id");
            throw new IllegalStateException("the line broke");
          }
          return Report.ready("Synced", "mended");
        });
    publish(application("thrower", "uid-1", 1));

    Outcomes outcomes = awaitResult("thrower").outcomes();
    assertThat(outcomes.applied()).extracting(Outcome::ref).containsExactly(WEB);
    assertThat(outcomes.notAttempted())
        .containsExactly(
            Outcome.NotAttempted.of(DB, Outcome.Reason.DEPENDENCY_FAILED, "the line broke"));
    awaitStatus("thrower", status -> status.readyAt(1));
  }

  @Test
  void aStatusThatKafkaWouldRefuseBecomesAnError() {
    ApplicationStatus huge =
        new ApplicationStatus(
            "x".repeat(KafkaClients.LARGEST_VALUE), null, null, List.of(), null, List.of());
    controller.scripts.put("huge", run -> Report.ready("Synced", "all is well").withDetails(huge));
    publish(application("huge", "uid-1", 1));

    assertThat(awaitStatus("huge", status -> true).condition("Ready").orElseThrow().message())
        .isEqualTo("its status is larger than a Kafka record of 4 MiB");
    controller.scripts.remove("huge");
  }

  @Test
  void anApplierThatDropsAnItemIsNotBelieved() {
    controller.scripts.put(
        "liar",
        run -> {
          run.plan(List.of(WEB, DB)).applied(WEB, Outcome.Change.CREATED, null);
          return Report.ready("Synced", "all is well");
        });
    publish(application("liar", "uid-1", 1));

    assertThat(awaitResult("liar").failed()).extracting(Outcome::ref).containsExactly(DB);
    assertThat(awaitStatus("liar", status -> true).condition("Ready").orElseThrow().reason())
        .isEqualTo("ResultIncomplete");
    controller.scripts.remove("liar");
  }

  @Test
  void aFormerOwnerCannotRecordIntent() {
    List<String> steps = new CopyOnWriteArrayList<>();
    controller.scripts.put(
        "fenced",
        run -> {
          if (steps.isEmpty()) {
            steps.add("overtaken");
            sql(
                "update scripted.shard set epoch = epoch + 1 where id = "
                    + Shards.of("default/fenced"));
            run.recordIntent("from the former owner");
            steps.add("wiped");
          }
          return Report.ready("Synced", run.progress().orElse("no progress"));
        });
    publish(application("fenced", "uid-1", 1));

    assertThat(awaitStatus("fenced", status -> true).condition("Ready").orElseThrow().message())
        .isEqualTo("no progress");
    assertThat(steps).containsExactly("overtaken");
  }

  @Test
  void aFormerOwnerStartsNoRunOnceItsSuccessorMayAct() {
    List<Long> runs = new CopyOnWriteArrayList<>();
    controller.scripts.put(
        "deposed",
        run -> {
          runs.add(run.metadata().generation());
          return Report.ready("Synced", "ran");
        });
    publish(application("deposed", "uid-1", 1));
    awaitStatus("deposed", status -> status.readyAt(1));
    sql("update scripted.shard set epoch = epoch + 1 where id = " + Shards.of("default/deposed"));
    long deposedAt = System.nanoTime();
    await().until(() -> System.nanoTime() - deposedAt > ShardOwnership.TRUST.toNanos());

    publish(application("deposed", "uid-1", 2));

    // The group still gives it the shard, so it takes that anew, and only then runs.
    awaitStatus("deposed", status -> status.readyAt(2));
    assertThat(runs).containsOnlyOnce(2L);
  }

  @Test
  void aLargeProgressOutlastsCommitsThatLeaveItAlone() {
    String large = "x".repeat(100_000);
    controller.scripts.put(
        "large",
        run -> {
          long generation = run.metadata().generation();
          if (generation == 1) {
            run.noteProgress(large);
          }
          return Report.ready(
              "Run" + generation, "kept: " + run.progress().equals(Optional.of(large)));
        });
    for (int generation = 1; generation <= 2; generation++) {
      String phase = "Run" + generation;
      publish(application("large", "uid-1", generation));
      awaitStatus("large", status -> status.phase().equals(phase));
    }
    // Losing the lease makes the next run read the row again.
    sql("update scripted.shard set epoch = epoch + 1 where id = " + Shards.of("default/large"));
    publish(application("large", "uid-1", 3));

    Status last = awaitStatus("large", status -> status.phase().equals("Run3"));
    assertThat(last.condition("Ready").orElseThrow().message()).isEqualTo("kept: true");
  }

  @Test
  void aNameThatIsUsedAgainInheritsNothing() {
    controller.scripts.put(
        "reused",
        run -> {
          String inherited = run.progress().orElse(run.metadata().uid());
          run.noteProgress(inherited);
          return Report.ready(inherited, "noted");
        });
    publish(application("reused", "first", 1));
    awaitStatus("reused", status -> status.phase().equals("first"));

    publish(application("reused", "second", 1));

    assertThat(awaitStatus("reused", status -> !status.phase().equals("first")).phase())
        .isEqualTo("second");
  }

  @Test
  void onlyADeletionMarkStartsACleanUp() {
    Desired marked = application("marked", "uid-1", 1);
    publish(application("orphaned", "uid-2", 1));
    awaitStatus("orphaned", status -> status.readyAt(1));

    tombstone("orphaned", SEQUENCE.incrementAndGet());
    publish(marked.with(marked.metadata().markedForDeletion(Instant.now())));

    awaitStatus("marked", status -> status.phase().equals(Status.DELETED));
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> broker.last(TOPICS.status(), key("orphaned")).orElseThrow().value() == null);
    assertThat(controller.cleanedUp).containsExactly("marked");
  }

  @Test
  void fillsAnEmptiedStatusTopicAgain() {
    publish(application("refilled", "uid-1", 1));
    Status before = awaitStatus("refilled", status -> status.readyAt(1));

    broker.deleteRecords(TOPICS.status());

    assertThat(awaitStatus("refilled", status -> true)).isEqualTo(before);
  }

  @Test
  void aLateCleanUpLeavesTheRowOfTheNextResourceOfThatName() {
    publish(application("reborn", "uid-1", 1));
    awaitStatus("reborn", status -> status.readyAt(1));
    sql(
        "update scripted.resource_state set uid = 'of another instance', seen = '{\"desired\": {\"%s\": %d}}' where resource_key = '%1$s'"
            .formatted(key("reborn"), Long.MAX_VALUE));

    tombstone("reborn", SEQUENCE.incrementAndGet());

    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> select("sequence", "grave", "reborn") != null);
    assertThat(select("uid", "resource_state", "reborn")).isEqualTo("of another instance");
  }

  @Test
  void publishesAgainWhenALateTombstoneHidesItsStatus() {
    publish(application("hidden", "uid-1", 1));
    awaitStatus("hidden", status -> status.readyAt(1));
    long later = Long.parseLong(select("status_sequence", "resource_state", "hidden")) + 1;

    broker.send(
        TOPICS.status(), key("hidden"), null, RecordSender.SEQUENCE_HEADER, Long.toString(later));

    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> broker.last(TOPICS.status(), key("hidden")).orElseThrow().value() != null);
    assertThat(Long.parseLong(select("status_sequence", "resource_state", "hidden")))
        .isGreaterThan(later);
  }

  @Test
  void publishesAgainWhenAStaleStatusLandsLast() {
    publish(application("overwritten", "uid-1", 1));
    awaitStatus("overwritten", status -> status.readyAt(1));
    String stale = broker.last(TOPICS.status(), key("overwritten")).orElseThrow().value();
    publish(application("overwritten", "uid-1", 2));
    awaitStatus("overwritten", status -> status.readyAt(2));

    long staleOffset = broker.send(TOPICS.status(), key("overwritten"), stale).offset();

    awaitStatus("overwritten", status -> status.readyAt(2));
    assertThat(broker.last(TOPICS.status(), key("overwritten")).orElseThrow().offset())
        .isGreaterThan(staleOffset);
  }

  @Test
  void aRefusedChildBecomesAConditionOfItsOwner() {
    controller.scripts.put(
        "parent",
        run -> {
          run.request(ChildResource.owned(Kinds.HOST, "child", Map.of(), new HostSpec()));
          return Report.waiting("Pending", new Obstacle("WaitingForChild", "no child yet", "wait"));
        });
    Desired parent = application("parent", "uid-1", 1);
    publish(parent);
    JsonNode request =
        broker.awaitEvent(
            TOPICS.childSpec(),
            event -> event.path("subject").asText().equals("Host/default/child"));
    assertThat(request.at("/data/metadata/ownerReferences/0/uid").asText()).isEqualTo("uid-1");

    publish(parent.withRefusedChildren(Map.of("Host/default/child", "the name is taken")));

    Status status = awaitStatus("parent", each -> each.condition("ChildrenAccepted").isPresent());
    assertThat(status.condition("Ready").orElseThrow().message())
        .isEqualTo("Host/default/child was refused: the name is taken");
  }

  @Test
  void reportsAnUnreadableRecordWithoutItsValue() {
    var position = broker.send(TOPICS.desiredState(), key("garbled"), "password=hunter2");

    JsonNode letter =
        broker.awaitEvent(
            TOPICS.deadLetter(),
            event ->
                event
                    .at("/data/sha256")
                    .asText()
                    .equals(Digests.sha256("password=hunter2".getBytes(UTF_8))));

    assertThat(letter.at("/data/offset").asLong()).isEqualTo(position.offset());
    assertThat(letter.toString()).doesNotContain("hunter2");
  }

  @Test
  void theOwnerAnswersAQuestionFromItsProgressAndTheWholeRequest() {
    controller.scripts.put(
        "asked",
        run -> {
          run.noteProgress("noted");
          return Report.ready("Synced", "done");
        });
    Desired stored = application("asked", "uid-1", 1);
    publish(stored);
    awaitStatus("asked", status -> status.readyAt(1));
    List<Desired> request =
        List.of(
            stored.with(
                stored.metadata(),
                Json.object().put("clusterRef", "asked").put("targetNamespace", "elsewhere")),
            application("unknown", "uid-2", 1),
            Desired.of("ExternalCluster", metadata("proposed", "uid-3", 1), Json.object()));
    List<Preview> answers = new CopyOnWriteArrayList<>();

    Runnable hangUp =
        previewChannel.ask(
            "/test",
            Question.aboutChanges(
                request, Instant.now().plus(KafkaTestClient.PATIENCE), false, List.of()),
            answers::add);

    await().atMost(KafkaTestClient.PATIENCE).until(() -> answers.size() == 2);
    hangUp.run();
    assertThat(answers)
        .containsExactlyInAnyOrder(
            new Preview(
                key("asked"),
                List.of(
                    new Preview.Change(
                        ApplyRef.of("Service", "elsewhere"),
                        Preview.Impact.UPDATE,
                        "noted true",
                        null)),
                null),
            new Preview(key("unknown"), List.of(), "No value present"));
  }

  @Test
  void aVerbThatTheControllerDoesNotTakeIsAnsweredWithNo() {
    Action restore =
        new Action("id", Action.Verb.RESTORE, null, List.of(), null, Instant.EPOCH, null);
    publish(application("restored", "uid-1", 1).withActions(false, List.of(restore)));

    assertThat(awaitStatus("restored", status -> status.acknowledges("id")).acknowledgedActions())
        .extracting(Action.Acknowledgement::accepted, Action.Acknowledgement::message)
        .containsExactly(tuple(false, "this kind has no such action"));
  }

  @Test
  void twoInstancesShareTheShardsAndOneTakesOverFromTheOther() {
    Store store = stores.open("pair");
    ShardOwnership.Listener unheard =
        new ShardOwnership.Listener() {
          @Override
          public void taken(Set<Integer> shards) {}

          @Override
          public void lost(Set<Integer> shards) {}
        };
    ShardOwnership leaving =
        new ShardOwnership("pair", Optional.empty(), kafka, store, follower, unheard);
    try (ShardOwnership staying =
        new ShardOwnership("pair", Optional.empty(), kafka, store, follower, unheard)) {
      leaving.start();
      staying.start();
      await()
          .atMost(KafkaTestClient.PATIENCE)
          .until(
              () ->
                  leaving.shardsHeld() == KafkaClients.SHARDS / 2
                      && staying.shardsHeld() == KafkaClients.SHARDS / 2);
      List<Lease> former =
          IntStream.range(0, KafkaClients.SHARDS)
              .mapToObj(leaving::lease)
              .flatMap(Optional::stream)
              .toList();
      assertThat(former).noneMatch(lease -> staying.lease(lease.shard()).isPresent());
      store.write(former.get(0)::fence);

      leaving.close();

      await()
          .atMost(KafkaTestClient.PATIENCE)
          .until(() -> staying.shardsHeld() == KafkaClients.SHARDS);
      assertThatThrownBy(() -> store.write(former.get(0)::fence)).isInstanceOf(LeaseLost.class);
    }
  }

  @Test
  void aTransactionThatFailsPublishesNothing() {
    Store store = stores.open("rollback");
    store.startRelay();
    assertThatThrownBy(
            () ->
                store.write(
                    transaction -> {
                      transaction.publish(
                          TOPICS.specReplies(),
                          new ResourceKey("Test", "default", "lost"),
                          "test",
                          Map.of("a", 1));
                      throw new IllegalStateException("no");
                    }))
        .hasMessage("no");
    store.write(
        transaction ->
            transaction.publish(
                TOPICS.specReplies(),
                new ResourceKey("Test", "default", "kept"),
                "test",
                Map.of("a", 1)));

    broker.awaitEvent(TOPICS.specReplies(), event -> true);
    assertThat(broker.records(TOPICS.specReplies()))
        .extracting(record -> record.key())
        .containsExactly("Test/default/kept");
  }

  @Test
  void anEmptySchemaBesideFullTopicsHalts() {
    Store store = stores.open("forgetful");

    assertThatThrownBy(() -> store.claimInstallation(true))
        .hasMessageContaining("restore the database");
    sql("insert into forgetful.installation values ('restored')");
    assertThat(store.claimInstallation(true)).isEqualTo("restored");
  }

  @Test
  void aSchemaThatIsOneRecordBehindIsMarkedAsRestoredHoweverFarItsSequenceHasSkipped() {
    Store store = stores.open("behind");
    long last =
        store.transact(
            transaction ->
                transaction.tombstone(TOPICS.status(), new ResourceKey("Test", "default", "gone")));
    sql("select setval('behind.record_sequence', 1000)");

    store.noticeRollback(last);
    sql("delete from behind.outbox");
    store.noticeRollback(last);
    assertThat(store.transact(RestoreMark::in).sequence()).isZero();

    store.noticeRollback(last + 1);
    assertThat(store.transact(RestoreMark::in).cameAfter(last + 1)).isTrue();

    store.watchForRollback(() -> last + 1, () -> {});
    long next = store.transact(Transaction::nextSequence);
    assertThat(next).isGreaterThan(last + 1);
  }

  @Test
  void aRunningServiceNoticesALostCommitThatOnlyTheTopicsKnowOf() {
    Store store = stores.open("failover");
    long last =
        store.transact(
            transaction ->
                transaction.tombstone(TOPICS.status(), new ResourceKey("Test", "default", "old")));
    AtomicInteger stops = new AtomicInteger();
    // Its first transaction meets a server that is new to it, as after a failover.
    store.watchForRollback(() -> last + 1, stops::incrementAndGet);

    assertThatThrownBy(() -> store.transact(RestoreMark::in)).isInstanceOf(StoreUnavailable.class);
    assertThatThrownBy(() -> store.transact(RestoreMark::in)).isInstanceOf(StoreUnavailable.class);

    assertThat(stops).hasValue(1);
    Store restarted = stores.open("failover");
    assertThat(restarted.transact(RestoreMark::in).noticedAt()).isPresent();
    boolean old = restarted.transact(transaction -> transaction.predatesRestore(last + 1));
    assertThat(old).isTrue();
  }

  @Test
  void anInstanceThatSleptThroughARollbackStopsAtTheMarkThatAnotherLeft() {
    Store sleeper = stores.open("asleep");
    AtomicInteger stops = new AtomicInteger();
    sleeper.watchForRollback(() -> 0, stops::incrementAndGet);
    long lost = sleeper.transact(Transaction::nextSequence);

    stores.open("asleep").noticeRollback(lost);

    assertThatThrownBy(() -> sleeper.transact(RestoreMark::in))
        .isInstanceOf(StoreUnavailable.class);
    assertThat(stops).hasValue(1);
  }

  private void sql(String statement) {
    var database = config.database();
    try (var connection =
        DriverManager.getConnection(
            "jdbc:" + database.url(), database.user(), database.password())) {
      connection.createStatement().execute(statement);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private String select(String column, String table, String name) {
    var database = config.database();
    try (var connection =
        DriverManager.getConnection(
            "jdbc:" + database.url(), database.user(), database.password())) {
      var rows =
          connection
              .createStatement()
              .executeQuery(
                  "select %s from scripted.%s where resource_key = '%s'"
                      .formatted(column, table, key(name)));
      return rows.next() ? rows.getString(1) : null;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void tombstone(String name, long sequence) {
    broker.send(
        TOPICS.desiredState(),
        key(name),
        null,
        RecordSender.SEQUENCE_HEADER,
        Long.toString(sequence));
  }

  private static Desired externalCluster(String name, long generation) {
    return Desired.of(
        "ExternalCluster",
        metadata(name, "uid-2", generation),
        Json.tree(new ExternalClusterSpec(new SecretKeyRef("s", "k"), null, null, List.of())));
  }

  private Status awaitStatus(String name, Predicate<Status> wanted) {
    return await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(
            () ->
                broker
                    .last(TOPICS.status(), key(name))
                    .map(
                        record ->
                            Json.read(record.value(), CloudEvent.class)
                                .dataAs(EventTypes.STATUS, StatusUpdate.class)
                                .status())
                    .filter(wanted),
            Optional::isPresent)
        .orElseThrow();
  }

  private ApplyResult awaitResult(String name) {
    return Json.read(
        broker
            .awaitEvent(
                TOPICS.applyResults(), event -> event.path("subject").asText().equals(key(name)))
            .get("data"),
        ApplyResult.class);
  }

  private void publish(Desired desired) {
    publish(desired, SEQUENCE.incrementAndGet());
  }

  private void publish(Desired desired, long sequence) {
    String key = desired.key().toString();
    broker.send(
        TOPICS.desiredState(),
        key,
        Json.text(CloudEvent.of("/test", EventTypes.DESIRED, key, sequence, desired)));
  }

  private static String key(String name) {
    return "Application/default/" + name;
  }

  private static Desired application(String name, String uid, long generation) {
    return Desired.of(
        "Application", metadata(name, uid, generation), Json.object().put("clusterRef", name));
  }

  private static Metadata metadata(String name, String uid, long generation) {
    return new Metadata(
        name, "default", uid, generation, "1", Instant.EPOCH, null, Map.of(), Map.of(), List.of());
  }
}
