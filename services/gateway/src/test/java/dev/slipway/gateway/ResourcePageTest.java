package dev.slipway.gateway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.testkit.Console;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the page of each kind shows and offers, in a browser. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class ResourcePageTest extends ResourcePages {
  private static final String HISTORY =
      """
      revision: v3
      history:
        - {revision: v3, syncedAt: '2026-01-01T10:00:00Z', trigger: source, healthy: false}
        - {revision: v2+b, syncedAt: '2026-01-01T09:00:00Z', trigger: source, healthy: true}
        - {revision: v1, syncedAt: '2026-01-01T08:00:00Z', trigger: sync}
      """;

  @Test
  void aFailingPodShowsBeneathItsObjectWithItsCauseAndEvents() {
    apply(cluster(false));
    Resource shop = shop();
    Console console = open("viewer", "applications/shop");
    console.awaitText("#objects", "no objects");

    objects =
        Json.read(
            yaml(
                """
                objects:
                  - ref: {kind: Deployment, group: apps, name: shop/web}
                    health: Degraded
                    message: 0 of 1 replicas are available
                    pods:
                      - {name: web-5d8f7c9b6-x2x7k, health: Degraded, state: CrashLoopBackOff, containers: 1, restarts: 4,
                         node: edge-worker-1, createdAt: '2026-01-01T10:00:00Z', cause: container web exits with code 3,
                         events: [{warning: true, reason: BackOff, message: 'Back-off restarting <b>web</b>', count: 7,
                                   lastSeen: '2026-01-01T10:02:00Z'}]}
                  - {ref: {kind: Service, name: shop/web}, health: Healthy}
                """),
            ObjectReport.class);
    report(
        shop,
        status(
            "Degraded",
            "Deployment shop/web: container web exits with code 3",
            HISTORY + "health: Degraded\nsync: Synced",
            null));

    console.awaitText("#phase .bad", "Degraded");
    console.awaitText("#conditions", "exits with code 3");
    console.awaitText("#objects .pod", "exits with code 3");
    console.awaitText("#objects .pod-events li", "BackOff Back-off restarting <b>web</b> 7 times");
    assertThat(console.texts("#objects > ul > li > .badge.bad")).containsExactly("Degraded");
    assertThat(console.texts("#objects > ul > li > .badge.good")).containsExactly("Healthy");
    assertThat(console.texts("#history .badge"))
        .containsExactly("Not healthy", "Healthy", "Not known");
    assertThat(console.texts("main button"))
        .as("a viewer's buttons")
        .containsExactly("Compare again");
    console.photograph("application-degraded");
    console.usePhone();
    assertThat(console.scrollsSideways()).isFalse();
    console.follow("edge");
    console.awaitText("#tree li", "shop Degraded");
  }

  @Test
  void everyObjectOfAHeldPruneCanBeReadWithWhatHoldsDataFirst() {
    String secret = "Secret/shop/zz-database";
    List<String> items =
        Stream.concat(
                IntStream.range(0, 230).mapToObj(i -> "ConfigMap/shop/c" + i), Stream.of(secret))
            .toList();
    HeldPlan prune =
        HeldPlan.of("The prune would remove 231 of 240 objects", items, secret::equals);
    report(shop(), status("AwaitingApproval", prune.summary(), "{}", prune));

    Console console = open("operator", "applications/shop");

    console.awaitText("#held-data", secret);
    assertThat(console.texts("#held li"))
        .startsWith(secret)
        .containsExactlyInAnyOrderElementsOf(items);
    console.photograph("application-held");
  }

  @Test
  void anAnswerHasItsTimeAuthorAndPlanAndARefusalLooksLikeOne() {
    Resource shop = shop();
    HeldPlan first = HeldPlan.of("Remove the cache", List.of("Deployment/shop/cache"));
    HeldPlan second = HeldPlan.of("Remove the database", List.of("StatefulSet/shop/db"));
    String operator = "token:" + namespace + "/operator";
    report(shop, status("AwaitingApproval", "held", "{}", first));
    Console console = open("operator", "applications/shop");

    console.press("approve");
    console.awaitText(".answer", "No answer yet");
    Action.Acknowledgement accepted = awaitAction(shop).accept(first, EARLIER);
    report(shop, status("AwaitingApproval", "held", "{}", second, accepted));

    console.awaitText("#held", "StatefulSet/shop/db");
    assertThat(console.texts(".answer")).as("above the next plan").isEmpty();
    assertThat(console.texts("#requests li"))
        .singleElement()
        .asString()
        .contains("Accepted", first.digest(), first.summary(), operator, "2026-01-01 10:00:00 UTC");

    console.press("approve");
    console.awaitText(".answer", "No answer yet");
    Action.Acknowledgement refused =
        awaitAction(shop).accept(null, EARLIER).refused("the held plan has changed");
    report(shop, status("AwaitingApproval", "held", "{}", first, accepted, refused));

    assertThat(console.awaitText(".answer.bad", "Refused").innerText())
        .contains(second.digest(), operator, "the held plan has changed");
    console.photograph("application-refused");
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> stored.stored(shop.key()).actions().isEmpty());
    JsonNode trail = get("audit?kind=application&who=" + operator).json();
    assertThat(trail.findValuesAsText("action")).containsExactly("refused", "approve", "approve");
    assertThat(trail.at("/items/0/detail").asText())
        .isEqualTo("approve " + second.digest() + ": the held plan has changed");
  }

  @Test
  void theDiffAndTheLastAnswerFollowTheRevision() {
    Resource shop = shop();
    var synced =
        new Action("id", Action.Verb.SYNC, null, List.of(), null, EARLIER, "user:ada")
            .accept(null, EARLIER);
    report(shop, status("Synced", null, HISTORY, null, synced));
    Console console = open("viewer", "applications/shop");
    console.awaitText(".answer", "user:ada");
    console.awaitText("#diff", "+first");

    diff = "+second";
    report(
        shop,
        status("Synced", null, HISTORY.replace("v3", "v4").replace("T10", "T11"), null, synced));

    console.awaitText("#diff", "+second");
    assertThat(console.texts(".answer")).isEmpty();
    diff = "+third";
    console.press("compare");
    console.awaitText("#diff", "+third");
  }

  @Test
  void anOperatorRollsBackRetriesSuspendsAndResumes() {
    Resource shop = shop();
    String details =
        HISTORY + "sync: Synced\nhealth: Healthy\npromotion: {stage: RolledBack, revision: v4}";
    report(shop, status("RolledBack", "The revision v4 was rolled back", details, null));
    Console console = open("operator", "applications/shop");
    console.awaitText("#history", "current");
    assertThat(console.texts("#history button")).hasSize(2);
    console.photograph("application-rolled-back");

    console.press("rollback-v2+b");
    console.awaitText(".answer", "rollback v2+b");
    console.press("retry");
    console.awaitText(".answer", "retry");
    console.press("suspend");

    console.awaitText("#suspended", "suspended");
    console.awaitText("#phase", "Suspended");
    assertThat(console.texts("#facts dd")).contains("Unknown").doesNotContain("Healthy", "Synced");
    assertThat(console.texts("main button")).containsExactly("Resume", "Compare again");
    console.photograph("application-suspended");
    console.press("resume");
    console.awaitText(".answer", "resume");
    assertThat(stored.stored(shop.key()).actions())
        .extracting(action -> action.verb() + " " + action.target())
        .containsExactly("ROLLBACK v2+b", "RETRY null", "SUSPEND null", "RESUME null");
  }

  @Test
  void aFailedHostShowsItsPowerAndLinksOnlyToWhatTheViewerMayRead() {
    apply(cluster(false), controlPlane("cp-1", ""));
    Resource machine = resource("machines/cp-1");
    child(
        "HostClaim",
        "cp-1",
        "{clusterRef: edge, hostSelector: {}, image: {url: 'http://images.example.com/a.raw', checksum: abc}, userDataSecret: s}",
        machine);
    Resource host = child("Host", "r1-s4", "{}", null);
    String details =
        "{state: provisioned, zone: a, cpus: 32, memoryMebibytes: 131072, poweredOn: false, consumer: HostClaim/%s/cp-1, addresses: [{type: InternalIP, address: 192.0.2.14}], disks: [{name: /dev/sda, sizeBytes: 480000000000}]}";
    report(host, status("Error", "The BMC does not answer", details.formatted(namespace), null));
    report(
        machine,
        status(
            "Failed",
            "Host r1-s4 is off",
            "{hostRef: {name: r1-s4, namespace: %s}}".formatted(namespace),
            null));
    Console console = open("viewer", "hosts/r1-s4");

    console.awaitText("#facts div", "PowerOff");
    assertThat(console.page.locator("#facts a").all())
        .extracting(link -> link.getAttribute("href"))
        .containsExactly(
            pageOf("hostclaims/cp-1"), pageOf("machines/cp-1"), pageOf("clusters/edge"));
    console.photograph("host");
    console.open(pageOf("machines/cp-1"));
    console.awaitText("#conditions a", "r1-s4");
    console.photograph("machine");

    String theirs = namespace;
    namespace = "test-" + next();
    report(
        child("Host", "lent", "{}", null),
        status("Error", "See Machine " + theirs + "/cp-1", details.formatted(theirs), null));
    Console neighbour = open("viewer", "hosts/lent");
    neighbour.awaitText("#facts dd", theirs + "/cp-1");
    assertThat(neighbour.texts("#facts a, #facts .badge, #conditions a")).isEmpty();
    assertThat(neighbour.texts("#facts dt")).doesNotContain("Machine", "Cluster");
  }

  @Test
  void aClusterAndItsTenantShowEachOtherOnlyToWhoMayReadBoth() {
    String platform = namespace;
    apply(cluster(false));
    String clusterPage = pageOf("clusters/edge");
    Console owner = open("viewer", "clusters/edge");
    namespace = "test-" + next();
    apply(application("shop", "deploy").replace("edge", platform + "/edge"));

    Console tenant = open("viewer", "applications/shop");
    tenant.awaitText("#facts dd", platform + "/edge");
    assertThat(tenant.texts("#facts a, #facts .badge")).isEmpty();
    owner.open(clusterPage);
    assertThat(owner.page.content()).doesNotContain("shop");

    Console both = newTab();
    both.signIn(RealServers.TOKEN);
    both.open(clusterPage);
    both.follow(namespace + "/shop");
    both.follow(platform + "/edge");
    report(resource("applications/shop"), status("Degraded", "it crashes", "{}", null));
    both.awaitText("#tree li", "it crashes");
  }

  @Test
  void aRolloutOnAPhoneHasReadableLabelsAndEveryReading() {
    Resource rollout =
        child(
            "Rollout",
            "shop-1",
            "{clusterRef: edge, subject: {kind: Application, name: shop}, policyRef: careful, stableRevision: v1, canaryRevision: v2}",
            shop());
    String reading =
        "{at: '%s', step: %d, target: shop/web, value: 0.00%d, lower: 0.001, upper: 0.012, stable: 0.002, bad: 4, total: 1000, verdict: Pass, reason: WithinLimits}";
    String readings =
        IntStream.range(0, 60)
            .mapToObj(i -> reading.formatted(EARLIER.plusSeconds(30L * i), 1 + i / 40, 3 + i % 3))
            .collect(joining(", "));
    String details =
        "{steps: [{weight: 10, duration: 20m}, {weight: 50, duration: 20m}], wanted: {step: 2, weight: 50}, objectives: [{name: errors, max: 0.01, readings: [%s]}]}";
    report(
        rollout,
        status("Progressing", "Step 2 of 2 gathers evidence", details.formatted(readings), null));
    Console console = open("operator", "rollouts/shop-1");

    console.usePhone();

    console.awaitText(".plot text", "step 2");
    assertThat(console.page.locator(".plot text").all())
        .allSatisfy(label -> assertThat(label.boundingBox().height).isGreaterThanOrEqualTo(12));
    assertThat(console.page.locator(".plot circle").count()).isEqualTo(60);
    assertThat(console.texts(".readings tbody tr")).hasSize(60);
    assertThat(console.scrollsSideways()).isFalse();
    console.photograph("rollout");
  }

  @Test
  void aFleetLinksToItsClustersAndRollsBackToAReleaseThatPassed() {
    apply(
        cluster(false),
        document("Fleet", "stores", "{clusterSelector: {}, versions: {talosVersion: v1.13.9}}"));
    Resource fleet = resource("fleets/stores");
    String details =
        """
        releases:
          - {number: 2, createdAt: '2026-01-01T10:00:00Z', summary: new versions, verdicts: {lab: Passed, rest: Held}}
          - {number: 1, createdAt: '2026-01-01T09:00:00Z', summary: The first release, verdicts: {lab: Passed, rest: Passed}}
        stages:
          - {name: lab, passed: 2, verdict: Passed, message: Release 2 has passed, clusters: [{name: lab-1, release: 2, state: Healthy}]}
          - {name: rest, passed: 1, verdict: Held, message: One cluster has failed,
             clusters: [{name: edge, release: 2, state: Failed, message: A node did not come back}]}
        """;
    report(fleet, status("Held", "Release 2 is held in stage rest", details, null));
    Console console = open("operator", "fleets/stores");

    console.awaitText("#lagging a", "edge");
    assertThat(console.texts("#releases button")).hasSize(1);
    console.photograph("fleet");
    console.press("rollback-1");

    assertThat(awaitAction(fleet).target()).isEqualTo("1");
  }
}
