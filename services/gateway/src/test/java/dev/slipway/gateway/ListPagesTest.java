package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.microsoft.playwright.options.AriaRole;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.Console;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The overview and the lists, in a browser. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class ListPagesTest extends ConsoleInBrowser {
  private static final String NAMES = ".resources tbody th";

  @Test
  void oneApplicationAmong300IsFoundBySearchByFiltersAndByPages() {
    applyApplications(1, 249);
    apply(
        application("app-250", "a")
            .replace("{name:", "{labels: {team: shop}, name:")
            .replace("clusterRef: edge", "clusterRef: core"));
    applyApplications(251, 300);
    Console console = signInAs("viewer");

    console.follow("All 300 Applications");
    console.awaitText(".pager", "1–50 of 300");
    console.follow("Last");
    console.page.waitForURL("**/applications?page=6");
    console.follow("Previous");
    console.awaitText(".pager", "201–250 of 300");
    assertThat(console.texts(NAMES)).hasSize(50).startsWith("app-201").endsWith("app-250");

    console.page.getByRole(AriaRole.SEARCHBOX).pressSequentially("P-250");
    console.press("search");
    console.awaitText(".pager", "1–1 of 1");
    console.page.reload();
    assertThat(console.page.locator("[name=q]").inputValue()).isEqualTo("P-250");
    assertThat(console.texts(NAMES)).containsExactly("app-250");

    for (String filter : List.of("cluster=core", "labels=team%3Dshop", "q=250&page=9")) {
      console.open("/console/applications?state=waiting&namespace=" + namespace + "&" + filter);
      assertThat(console.texts(NAMES)).as(filter).containsExactly("app-250");
    }
    console.usePhone();
    assertThat(console.scrollsSideways()).isFalse();
    console.follow("app-250");
    console.awaitText("h1", "app-250");
  }

  @Test
  void aSuspendedApplicationIsShownSoWhereverItIsListedAndTypingSurvivesTheRefresh() {
    apply(cluster(false), application("shop", "a"), application("blog", "a"));
    Resource shop = resource("applications/shop");
    reportReady(shop, Json.object());
    reportReady(resource("applications/blog"), Json.object());
    Console console = signInAs("viewer");
    console.open("/console/applications?q=o");
    console.page.locator("[name=labels]").pressSequentially("team=");

    // Its owner's last word was Ready.
    report(
        shop,
        status(
            "Ready", condition(Condition.READY, true, "Synced"), condition("Suspended", true, "")));

    console.awaitText(".resources .badge.idle", "Suspended");
    console.page.keyboard().type("shop");
    assertThat(console.page.locator("[name=labels]").inputValue()).isEqualTo("team=shop");
    assertThat(console.texts(NAMES)).containsExactly("shop", "blog");
    console.follow("edge");
    console.awaitText(".tree li", "Suspended");
    console.follow("Overview");
    console.awaitText(".tallies li", "1 of 2 Ready");
    console.awaitText(".attention li", "Suspended");
    console.awaitText(".resources tbody", "Suspended");
    console.follow("1 suspended");
    console.awaitText(".pager", "1–1 of 1");
    assertThat(console.texts(NAMES)).containsExactly("shop");
  }

  @Test
  void whatHasFailedComesFirstAndCausesStandAboveWhatWaitsForThem() {
    applyApplications(1, 30);
    addLostWorker();
    Console console = signInAs("viewer");

    console.awaitText(".attention li", "lost power");
    assertThat(console.texts(".attention a"))
        .map(name -> name.replace(namespace + "/", ""))
        .containsExactly(
            "rack-7",
            "worker",
            "web",
            "edge",
            "app-001",
            "app-002",
            "app-003",
            "app-004",
            "app-005",
            "All 30 waiting Applications");
    assertThat(console.texts(".attention .badge.bad")).containsExactly("Error", "Degraded");
    console.usePhone();
    assertThat(console.scrollsSideways()).isFalse();
    console.follow("All 30 waiting Applications");
    console.awaitText(".pager", "1–30 of 30");

    console.follow("Hosts");
    console.awaitText(".zones li", "1 of 2 free");
    assertThat(console.texts(NAMES)).containsExactly("rack-7", "rack-1");
    assertThat(console.scrollsSideways()).isFalse();
    console.follow("1 failed");
    console.awaitText(".pager", "1–1 of 1");
    assertThat(console.texts(".zones li")).isEmpty();
    assertThat(linksOfRows(console)).contains(pageOf("machines/worker"));
    console.open("/console/machines");
    assertThat(linksOfRows(console))
        .contains(pageOf("clusters/edge"), pageOf("hosts/rack-7"), pageOf("machinepools/web"));
  }

  @Test
  void everyKindHasAListThatShowsNothingOfOtherNamespaces() {
    String platform = namespace;
    apply(cluster(false), application("hidden", "a"));
    namespace += "-tenant";
    apply(
        application("shop", "a").replace("clusterRef: edge", "clusterRef: " + platform + "/edge"));
    String edge = "/console/namespaces/" + platform + "/clusters/edge";
    Console console = signInAs("viewer");

    for (Kind<?, ?> kind : Kinds.ALL) {
      assertThat(console.page.locator("header a[href='/console/" + kind.plural() + "']").count())
          .as(kind.name())
          .isOne();
    }
    for (String query : List.of("q=hidden", "namespace=" + platform, "namespace=*")) {
      console.open("/console/applications?" + query);
      console.awaitText("p", "No Application matches");
    }
    console.open("/console/applications?cluster=" + platform + "/edge");
    console.awaitText(".pager", "1–1 of 1");
    assertThat(linksOfRows(console)).doesNotContain(edge);
    assertThat(console.page.locator("datalist option").all())
        .map(option -> option.getAttribute("value"))
        .containsExactly(namespace);

    Console both = newTab();
    both.signIn(newToken("{name: both, role: viewer, alsoIn: [" + platform + "]}"));
    both.open("/console/applications?q=shop");
    assertThat(linksOfRows(both)).contains(edge);

    console.open("/console/applications?labels=%22%3E%3Cimg%20src%3Dx%3E");
    console.awaitText(".banner", "labels: \"\"><img src=x>\" is not a selector");
    assertThat(console.page.locator("[name=labels]").inputValue()).isEqualTo("\"><img src=x>");
  }

  private void applyApplications(int first, int last) {
    apply(
        IntStream.rangeClosed(first, last)
            .mapToObj(number -> application("app-%03d".formatted(number), "a"))
            .toArray(String[]::new));
  }

  /** A cluster whose pool waits for a member, whose host is off. */
  private void addLostWorker() {
    apply(
        cluster(false),
        document("MachinePool", "web", "{clusterRef: edge, instanceTemplate: small}"));
    String owner =
        "{ownerReferences: [{kind: MachinePool, name: web, uid: '%s'}], name:"
            .formatted(resource("machinepools/web").metadata().uid());
    String spec = "{clusterRef: edge, role: worker, hostSelector: {}}";
    Resource worker =
        addChild("machines/worker", document("Machine", "worker", spec).replace("{name:", owner));
    Resource spare = addChild("hosts/rack-1", document("Host", "rack-1", "{}"));
    Resource host = addChild("hosts/rack-7", document("Host", "rack-7", "{}"));
    reportReady(spare, Json.object().put("zone", "a"));
    Status lost = status("Degraded", condition(Condition.READY, false, "It does not answer"));
    ObjectNode hostRef = lost.details().putObject("hostRef");
    hostRef.put("name", "rack-7").put("namespace", namespace);
    report(worker, lost);
    Status off = status("Error", condition(Condition.READY, false, "The host lost power"));
    off.details().put("zone", "a").put("consumer", worker.key().toString());
    report(host, off);
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(
            () ->
                List.of("machines/worker", "hosts/rack-1", "hosts/rack-7").stream()
                    .allMatch(path -> resource(path).observed()));
  }

  private Resource addChild(String path, String document) {
    var content = Documents.read(document).get(0).content();
    broker.send(
        TOPICS.childSpec(),
        path,
        Json.text(CloudEvent.of("/test", EventTypes.SPEC_APPLY, null, next(), content)));
    await().atMost(KafkaTestClient.PATIENCE).until(() -> get(path).status() == 200);
    return resource(path);
  }

  private static List<String> linksOfRows(Console console) {
    return console.page.locator(".resources td a").all().stream()
        .map(link -> link.getAttribute("href"))
        .toList();
  }

  private static Status status(String phase, Condition... conditions) {
    return new Status(1, phase, List.of(conditions), null, List.of(), Json.object());
  }

  private static Condition condition(String type, boolean holds, String message) {
    Condition.Truth truth = holds ? Condition.Truth.TRUE : Condition.Truth.FALSE;
    return new Condition(type, truth, type, message, null, Instant.now());
  }
}
