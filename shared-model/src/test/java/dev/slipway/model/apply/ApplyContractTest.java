package dev.slipway.model.apply;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ApplyContractTest {
  private static final ApplyRef WEB = ApplyRef.of("Deployment", "apps", "shop", "web");
  private static final ApplyRef OLD = ApplyRef.of("ConfigMap", "", "shop", "old");
  private static final Desired SUBJECT =
      Desired.of(
          "Application",
          new Metadata(
              "shop", "default", "uid", 2, "1", Instant.EPOCH, null, Map.of(), Map.of(), List.of()),
          Json.object());

  @Test
  void theEnvelopeLeavesOutEmptyListsButApplied() {
    ObjectNode json =
        (ObjectNode) Json.tree(result(Outcomes.of(List.of(Outcome.Pruned.of(OLD, true)))));

    assertThat(json.without("id").toString())
        .isEqualTo(
            """
            {"apply":"v1","subject":"Application/default/shop","uid":"uid","generation":2,"revision":"abc","trigger":"spec",\
            "startedAt":"1970-01-01T00:00:00Z","finishedAt":"1970-01-01T00:00:00Z","applied":[],\
            "pruned":[{"kind":"ConfigMap","name":"shop/old","deleted":true}]}\
            """);
    assertThat(ApplyResult.isEnvelope(json)).isTrue();
  }

  @Test
  void theReasonsAreExactlyTheSix() {
    assertThat(Json.text(Reason.values()))
        .isEqualTo(
            "[\"unsupported-kind\",\"no-credentials\",\"no-binding\",\"dependency-failed\",\"filtered\",\"not-prunable\"]");
    assertThat(Reason.named("skipped")).isEmpty();
  }

  @Test
  void anotherShapeOrNothingNormalizesWithoutInventingAnything() {
    JsonNode own =
        Json.read(
            "{\"applied\": [{\"kind\": \"Deployment\", \"group\": \"apps\", \"name\": \"shop/web\", \"action\": \"created\"}]}",
            JsonNode.class);

    assertThat(ApplyResult.isEnvelope(own)).isFalse();
    assertThat(Outcomes.normalize(own))
        .isEqualTo(Outcomes.of(List.of(Outcome.Applied.of(WEB, Change.CREATED, null))));
    assertThat(Outcomes.normalize(null).unaccounted(List.of(WEB)))
        .containsExactly("Deployment.apps/shop/web");
  }

  @Test
  void aRunThatCouldNotStartAccountsForItsWholePlan() {
    Outcomes outcomes = Outcomes.notAttemptedAll(List.of(WEB, OLD), Reason.NO_BINDING, "");

    assertThat(outcomes.unaccounted(List.of(WEB, OLD))).isEmpty();
    assertThat(Json.text(outcomes.notAttempted().get(1)))
        .isEqualTo("{\"kind\":\"ConfigMap\",\"name\":\"shop/old\",\"reason\":\"no-binding\"}");
  }

  @Test
  void findsAnItemInTwoLists() {
    Outcomes outcomes =
        Outcomes.of(
            List.of(
                Outcome.Applied.of(WEB, Change.UPDATED, null),
                Outcome.Failed.of(WEB, "refused", false)));

    assertThat(outcomes.overlapping()).containsExactly("Deployment.apps/shop/web");
  }

  @Test
  void oneKindInTwoGroupsIsTwoItems() {
    ApplyRef other = ApplyRef.of("Deployment", "acme.io", "shop", "web");
    Outcomes outcomes =
        Outcomes.of(
            List.of(Outcome.Applied.of(WEB, Change.CREATED, null), Outcome.Pruned.of(other, true)));

    assertThat(outcomes.overlapping()).isEmpty();
  }

  @Test
  void aLargeResultIsSentInPartsThatJoinToTheWholeInAnyOrder() {
    List<ApplyRef> plan =
        IntStream.range(0, 1000).mapToObj(i -> ApplyRef.of("ConfigMap", "c" + i)).toList();
    ApplyResult whole = result(Outcomes.notAttemptedAll(plan, Reason.FILTERED, "held"));
    List<ApplyResult> parts = new ArrayList<>(whole.split(4000));
    Collections.shuffle(parts, new Random(1));

    assertThat(parts)
        .hasSizeGreaterThan(10)
        .allSatisfy(part -> assertThat(Json.bytes(part).length).isLessThan(4500));
    assertThat(ApplyResult.join(parts)).contains(whole);
    assertThat(ApplyResult.join(parts.subList(1, parts.size()))).isEmpty();
  }

  private static ApplyResult result(Outcomes outcomes) {
    return ApplyResult.of(SUBJECT, "abc", "spec", Instant.EPOCH, Instant.EPOCH, outcomes);
  }
}
