package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The console over HTTP. Other tests drive it in a browser. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class ConsoleTest extends GatewayUnderTest {
  private static final String MARKUP = "<img src=x onerror=\"alert('x')\">";
  private static final HeldPlan HELD = HeldPlan.of("Prune " + MARKUP, List.of(MARKUP));

  @Inject ReadModel stored;
  private String cookie = "none=none";

  @Test
  void signingInSetsACookieThatOnlyTheConsoleTakes() {
    assertThat(visit("/console").headers().firstValue("Location")).contains("/console/sign-in");
    assertThat(visit("/console/sign-in").body()).contains("<form");
    assertThat(visit("/console/assets/htmx.js").body()).contains("htmx");
    assertThat(post("/console/sign-in", "token=wrong", true).statusCode()).isEqualTo(401);

    assertThat(signIn(RealServers.TOKEN)).contains("HTTPOnly", "SameSite=Lax", "Path=/console");

    assertThat(visit("/console").statusCode()).isEqualTo(200);
    assertThat(visit("/console/hosts").statusCode()).isEqualTo(200);
    assertThat(visit("/api/v1/namespaces/default/clusters").statusCode()).isEqualTo(401);
    assertThat(post("/console/sign-out", "", true).headers().firstValue("Set-Cookie").orElseThrow())
        .contains("Max-Age=0");
    assertThat(visit("/console").statusCode()).as("with the old cookie").isEqualTo(303);
  }

  @Test
  void aSessionEndsWithItsTokenAndItsCookieCannotBeAltered() {
    String value = newToken("{name: brief, role: viewer}");
    signIn(value);
    String intact = cookie;
    assertThat(visit("/console").statusCode()).isEqualTo(200);

    for (String altered :
        List.of(intact + "AA", intact.substring(0, intact.length() - 1), "slipway=" + value)) {
      cookie = altered;
      assertThat(visit("/console").statusCode()).isEqualTo(303);
    }

    cookie = intact;
    call("DELETE", "tokens/brief", "");
    assertThat(visit("/console").statusCode()).isEqualTo(303);
  }

  @Test
  void markupInAStatusStaysTextOnEveryPage() {
    apply(cluster(false));
    Resource shop = heldApplication();
    signIn(RealServers.TOKEN);

    for (String path : List.of(pageOf("clusters/edge"), pageOf("applications/shop"))) {
      assertThat(awaitPage(path, "&lt;img src=x onerror=&quot;")).doesNotContain("<img src=x");
    }
    assertThat(awaitPage("/console", shop.key().toString())).doesNotContain("<img src=x");
    assertThat(visit(pageOf("%3Cimg%20src=x%3E/shop")).body()).doesNotContain("<img src=x");
  }

  @Test
  void aPageIsSentAgainOnlyOnceItHasChanged() {
    Resource shop = heldApplication();
    signIn(RealServers.TOKEN);
    String next = attribute("hx-get", awaitPage(pageOf("applications/shop"), "Approve"));
    assertThat(visit(next).statusCode()).isEqualTo(204);

    report(shop, "Synced");

    assertThat(awaitPage(next, "Synced")).doesNotContain("Approve");
  }

  @Test
  void aButtonApprovesThePlanOnItsPageAndAnotherSiteCannotPressIt() {
    Resource shop = heldApplication();
    signIn(RealServers.TOKEN);
    String page = awaitPage(pageOf("applications/shop"), "Approve");
    String approve = attribute("id=\"approve\" hx-post", page);

    assertThat(post(approve, "", false).statusCode()).isEqualTo(403);
    assertThat(stored.stored(shop.key()).actions()).isEmpty();
    assertThat(post(approve, "", true).statusCode()).isEqualTo(200);

    assertThat(stored.stored(shop.key()).actions())
        .extracting(Action::digest)
        .containsExactly(HELD.digest());
    awaitPage(pageOf("applications/shop"), "No answer yet");
  }

  @Test
  void aStatusOfAnEarlierSpecDoesNotPassForReady() {
    apply(application("shop", "a"));
    report(resource("applications/shop"), "Synced");
    signIn(RealServers.TOKEN);
    awaitPage(pageOf("applications/shop"), ">Synced</span>");

    apply(application("shop", "b"));

    awaitPage(pageOf("applications/shop"), ">Pending</span>");
  }

  private Resource heldApplication() {
    apply(application("shop", "deploy"));
    Resource shop = resource("applications/shop");
    Condition waiting =
        new Condition(
            Condition.READY, Condition.Truth.FALSE, "PruneHeld", MARKUP, MARKUP, Instant.now());
    ObjectNode details = Json.object().put("revision", MARKUP);
    report(shop, new Status(1, "Held", List.of(waiting), HELD, List.of(), details));
    return shop;
  }

  private String signIn(String token) {
    String header =
        post("/console/sign-in", "token=" + token, true)
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow();
    cookie = header.substring(0, header.indexOf(';'));
    return header;
  }

  private String pageOf(String resource) {
    return "/console/namespaces/" + namespace + "/" + resource;
  }

  private String awaitPage(String path, String text) {
    return await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> visit(path).body(), page -> page.contains(text));
  }

  private static String attribute(String name, String page) {
    Matcher found = Pattern.compile(name + "=\"([^\"]*)\"").matcher(page);
    assertThat(found.find()).as(page).isTrue();
    return found.group(1);
  }

  private HttpResponse<String> visit(String path) {
    return asBrowser(HttpRequest.newBuilder(root.resolve(path)));
  }

  private HttpResponse<String> post(String path, String form, boolean fromTheConsole) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(root.resolve(path))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form));
    return asBrowser(fromTheConsole ? request.header("HX-Request", "true") : request);
  }

  private HttpResponse<String> asBrowser(HttpRequest.Builder request) {
    return HTTP.sendAsync(
            request.header("Cookie", cookie).build(), HttpResponse.BodyHandlers.ofString())
        .join();
  }
}
