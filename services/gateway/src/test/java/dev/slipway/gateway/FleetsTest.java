package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** What a Fleet may write at the gateway. The tests play the promotion service. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class FleetsTest extends GatewayUnderTest {
  private static final String FOLLOWS = "versionsFrom: {fleetRef: stores}, deletionProtection";

  @Test
  void aFleetRaisesOnlyTheVersionsOfAClusterThatFollowsItAndAFileDoesNotLowerThem() {
    String following = cluster(true).replace("deletionProtection", FOLLOWS);
    apply(fleet(), cluster(true));
    String raised = following.replace("v1.12.6", "v1.13.9").replace("true", "false");
    requestAndAwait(raised, null);
    assertThat(resource("clusters/edge").metadata().generation()).isOne();

    apply(following);
    requestAndAwait(raised, null);
    apply(following);

    Resource cluster = resource("clusters/edge");
    assertThat(cluster.spec().path("talosVersion").asText()).isEqualTo("v1.13.9");
    assertThat(cluster.spec().path("deletionProtection").asBoolean()).isTrue();
    assertThat(cluster.metadata().ownerReferences()).isEmpty();
  }

  @Test
  void aFleetTakesOverOnlyTheVersionOfAnApplicationThatItHasSeen() {
    apply(fleet(), application("shop", "a"));
    String seen = resource("applications/shop").metadata().resourceVersion();
    apply(application("shop", "b"));

    requestAndAwait(application("shop", "a"), null);
    requestAndAwait(application("shop", "a"), seen);
    assertThat(resource("applications/shop").metadata().ownerReferences()).isEmpty();

    requestAndAwait(
        application("shop", "b"), resource("applications/shop").metadata().resourceVersion());
    assertThat(resource("applications/shop").metadata().ownerReferences()).hasSize(1);
    assertThat(apply(application("shop", "c")).problem().detail()).contains("Fleet stores");
  }

  @Test
  void onlyTheAuditedActionOpensAWindow() {
    String frozen =
        cluster(true)
            .replace(
                "deletionProtection",
                "maintenance: {freezes: [{from: 2020-01-01, until: 2999-01-01}]}, deletionProtection");
    apply(
        frozen.replace(
            "name: edge",
            "name: edge, annotations: {slipway.dev/open-until: '2999-01-01T00:00:00Z'}"));
    assertThat(isOpen()).isFalse();

    assertThat(call("POST", "clusters/edge/actions/open?target=9000h", "").status()).isEqualTo(400);
    call("POST", "clusters/edge/actions/open?target=2h", "");
    apply(frozen);
    assertThat(isOpen()).isTrue();

    call("POST", "clusters/edge/actions/open?target=0s", "");
    assertThat(isOpen()).isFalse();
  }

  private boolean isOpen() {
    return MaintenanceSchedule.isOpenedByHand(resource("clusters/edge").metadata(), Instant.now());
  }

  private String fleet() {
    return document("Fleet", "stores", "{clusterSelector: {}, versions: {talosVersion: v1.13.9}}");
  }

  /** A refused request leaves no trace here, so a second one with the same key marks its end. */
  private void requestAndAwait(String child, String resourceVersion) {
    String marker = "marker-" + next();
    send(child, resourceVersion);
    send(application(marker, "a"), null);
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> get("applications/" + marker).status() == 200);
  }

  private void send(String child, String resourceVersion) {
    ObjectNode request = (ObjectNode) Documents.read(child).get(0).content();
    ObjectNode metadata = request.withObject("/metadata");
    metadata
        .putArray("ownerReferences")
        .addObject()
        .put("kind", "Fleet")
        .put("name", "stores")
        .put("uid", resource("fleets/stores").metadata().uid());
    if (resourceVersion != null) {
      metadata.put("resourceVersion", resourceVersion);
    }
    String subject =
        new ResourceKey(request.path("kind").asText(), namespace, metadata.path("name").asText())
            .toString();
    broker.send(
        TOPICS.childSpec(),
        namespace,
        Json.text(CloudEvent.of("/test", EventTypes.SPEC_APPLY, subject, next(), request)));
  }
}
