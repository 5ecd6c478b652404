package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.event.WatchEvent;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Lists and watches across namespaces, and of what is not Ready. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class ListsTest extends GatewayUnderTest {
  private String base;
  private String viewer;

  /** The viewer reads two namespaces. Others sort between them and after them. */
  @BeforeEach
  void fillNamespaces() {
    base = namespace;
    for (String suffix : List.of("-z", "a", "b", "c")) {
      namespace = base + suffix;
      apply(labelled("shop"), labelled("blog"));
    }
    namespace = base + "b";
    viewer = newToken("{name: two, role: viewer, alsoIn: [%s-z]}".formatted(base));
  }

  @Test
  void pagesHoldOnlyTheCallersNamespacesAndSoDoTheirCursors() {
    token = viewer;
    for (String query : List.of("limit=1", "limit=1&notReady=true", "limit=3", "limit=4")) {
      assertThat(allPages(query)).containsExactly("-z/blog", "-z/shop", "b/blog", "b/shop");
    }
    assertThat(list("limit=4").json().has("continue")).isFalse();
    assertThat(list("limit=4&notReady=true").json().has("continue")).isFalse();
    for (String query : List.of("", "&notReady=true")) {
      assertThat(names(list("continue=" + base + "a/a" + query).json()))
          .containsExactly("b/blog", "b/shop");
    }
  }

  @Test
  void whoMayReadEverythingGetsEveryNamespaceInOneOrder() {
    for (String query : List.of("", "&notReady=true")) {
      assertThat(allPages("limit=3&labelSelector=app%3Dshop,test%3D" + base + query))
          .containsExactly("-z/shop", "a/shop", "b/shop", "c/shop");
    }
  }

  @Test
  void aListGoesOnPastTheRowsOfOneQuery() {
    apply(IntStream.range(0, 510).mapToObj(i -> labelled("app-" + i)).toArray(String[]::new));
    assertThat(allPages("labelSelector=test%3D" + base)).hasSize(518).doesNotHaveDuplicates();
    token = viewer;
    assertThat(allPages("limit=600")).hasSize(514).doesNotHaveDuplicates().isSorted();
  }

  @Test
  void whatIsReadyIsLeftOutUntilItsSpecChanges() {
    reportReady(resource("applications/shop"), Json.object());
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> names(get("applications?notReady=true").json()), List.of("b/blog")::equals);

    apply(application("shop", "other"));
    token = viewer;
    await().until(() -> allPages("notReady=true").contains("b/shop"));
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aWatchSeesAResourceLeaveWhenItRecoversAndReturnWhenItFails() {
    token = viewer;
    var watch = request("/api/v1/applications?watch=true&notReady=true&labelSelector=app%3Dshop");
    token = RealServers.TOKEN;
    try (Stream<String> lines =
        HTTP.sendAsync(watch.build(), HttpResponse.BodyHandlers.ofLines()).join().body()) {
      Iterator<String> events =
          lines.filter(line -> line.startsWith("data: ")).map(this::describe).iterator();
      assertThat(List.of(events.next(), events.next(), events.next()))
          .containsExactly("ADDED -z Pending", "ADDED b Pending", "SYNCED");

      Resource shop = resource("applications/shop");
      namespace = base + "a";
      report(resource("applications/shop"), "Failed");
      reportReady(shop, Json.object());
      assertThat(events.next()).isEqualTo("DELETED b Ready");
      report(shop, "Failed");
      assertThat(events.next()).isEqualTo("ADDED b Failed");
    }
  }

  @Test
  void aMalformedRequestNamesItsFault() {
    assertThat(list("continue=shop").problem().detail()).startsWith("continue:");
    assertThat(list("labelSelector=%3D").problem().detail()).startsWith("labelSelector:");
    for (String query : List.of("notReady=yes", "notReady=yes&watch=true")) {
      assertThat(list(query).problem().detail()).isEqualTo("notReady: must be true or false");
    }
    for (String path : List.of("/api/v1/aplications", "/api/v1/aplications?watch=true")) {
      assertThat(send(request(path)).status()).isEqualTo(404);
    }
  }

  private String labelled(String name) {
    return application(name, "a")
        .replace("{name:", "{labels: {app: %s, test: %s}, name:".formatted(name, base));
  }

  private Answer list(String query) {
    return send(request("/api/v1/applications?" + query));
  }

  private List<String> allPages(String query) {
    List<String> all = new ArrayList<>();
    String cursor = "";
    do {
      JsonNode page = list(query + "&continue=" + cursor).json();
      all.addAll(names(page));
      cursor = page.path("continue").asText();
      assertThat(cursor).isIn("", base + all.get(all.size() - 1));
    } while (!cursor.isEmpty());
    return all;
  }

  private List<String> names(JsonNode page) {
    return page.required("items")
        .valueStream()
        .map(
            item ->
                item.at("/metadata/namespace").asText() + "/" + item.at("/metadata/name").asText())
        .map(name -> name.replace(base, ""))
        .toList();
  }

  private String describe(String line) {
    WatchEvent event = Json.read(line.substring("data: ".length()), WatchEvent.class);
    Resource object = event.object();
    return object == null
        ? event.type().name()
        : "%s %s %s"
            .formatted(
                event.type(),
                object.metadata().namespace().replace(base, ""),
                object.status().phase());
  }
}
