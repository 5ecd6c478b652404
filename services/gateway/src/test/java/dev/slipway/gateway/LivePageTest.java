package dev.slipway.gateway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.testkit.Console;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How a page refreshes, in a browser. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class LivePageTest extends ResourcePages {
  private static final HeldPlan PLAN =
      HeldPlan.of("Prune", IntStream.range(0, 99).mapToObj(i -> "ConfigMap/shop/c" + i).toList());

  @Test
  void selectionScrollFocusAndOpenDetailsSurviveARefresh() {
    Resource shop = shop();
    objects = objects("Healthy", "web", "db");
    report(shop, status("AwaitingApproval", "first", "{}", PLAN));
    Console console = open("operator", "applications/shop");
    console.awaitText("#objects li", "web").locator("summary").click();
    console.page.locator("#held-others").evaluate("list => list.scrollTop = 300");
    console.page.locator("#sync").focus();
    select(console.awaitText("#objects strong", "web-pod"));

    // A banner comes in above, and the selected row changes its place.
    objects = objects("Healthy", "cache", "db", "web");
    var refused =
        new Action("id", Action.Verb.RETRY, null, List.of(), null, EARLIER, null)
            .accept(null, EARLIER)
            .refused("no");
    report(shop, status("AwaitingApproval", "second", "{}", PLAN, refused));
    console.awaitText("#conditions", "second");
    console.awaitText("#objects li", "cache");

    assertThat(console.page.evaluate("getSelection().toString()")).isEqualTo("web-pod");
    assertThat(console.page.evaluate("document.activeElement.id")).isEqualTo("sync");
    assertThat(console.page.locator("#held-others").evaluate("list => list.scrollTop"))
        .isEqualTo(300);
    assertThat(console.texts("#objects details[open] .pod strong")).containsExactly("web-pod");
    assertThat(console.texts("#objects > ul > li > strong")).containsExactly("cache", "db", "web");
  }

  @Test
  void aListKeepsWhatIsSelectedAndWhatIsTyped() {
    Resource shop = shop();
    Console console = open("viewer", "applications/shop");
    console.open("/console/applications");
    Locator search = console.page.locator("input[type=search]").first();
    search.fill("half-typ");
    select(console.awaitText("#live a", "shop"));

    apply(application("basket", "a"));
    report(shop, status("Degraded", "it crashes", "{}", null));
    console.awaitText("#live a", "basket");
    console.awaitText("#live", "it crashes");

    assertThat(console.page.evaluate("getSelection().toString()")).isEqualTo("shop");
    assertThat(search.inputValue()).isEqualTo("half-typ");
  }

  @Test
  void aClickThatSpansARefreshCounts() {
    apply(cluster(false));
    Resource edge = resource("clusters/edge");
    Console console = open("operator", "clusters/edge");
    console.page.locator("#sync").hover();
    console.page.mouse().down();

    // The Approve button comes in beside the one that is pressed.
    console.page.waitForResponse(
        response -> response.status() == 200 && response.text().contains("Approve"),
        () -> report(edge, status("AwaitingApproval", "held", "{}", PLAN)));
    console.page.mouse().up();

    assertThat(awaitAction(edge).verb()).isEqualTo(Action.Verb.SYNC);
    console.awaitText("#held", "Prune");
  }

  @Test
  void aPageWhoseRequestsHangSaysSoAndRecovers() {
    shop();
    Console console = open("operator", "applications/shop");
    console.awaitText("#objects", "no objects");
    // With the 2 s between polls, this keeps the promise of 10 s.
    assertThat((Integer) console.page.evaluate("htmx.config.timeout")).isLessThan(8000);

    console.page.route("**/console/namespaces/**", neverAnswered -> {});
    console.press("sync");

    console.awaitText("#stale", "This page is out of date. The gateway does not answer.");
    console.awaitText("#objects", "This part is out of date");
    console.awaitText("#notice", "may still be carried out");
    console.photograph("hanging");
    console.page.unrouteAll();
    console.page.evaluate(
        "document.querySelectorAll('[data-live]').forEach(part => htmx.trigger(part, 'htmx:abort'))");
    console.page.waitForFunction("() => document.getElementById('stale').textContent === ''");
    console.faults().removeIf(fault -> fault.startsWith("htmx:"));
  }

  @Test
  void aHiddenTabAsksForNothing() {
    shop();
    Console console = open("viewer", "applications/shop");
    console.awaitText("#objects", "no objects");

    // A headless tab is never hidden. This counts the polls that came due and those that were sent.
    Object sent =
        console.page.evaluate(
            """
            () => new Promise(done => {
              Object.defineProperty(document, 'hidden', {value: true, configurable: true});
              let due = 0, sent = 0;
              addEventListener('htmx:beforeSend', () => sent++);
              addEventListener('htmx:beforeRequest', ({target}) => target.id === 'objects' && ++due === 2 && done(sent));
            })
            """);

    assertThat(sent).isEqualTo(0);
    objects = objects("Degraded", "web");
    console.page.evaluate("delete document.hidden");
    console.awaitText("#objects .pod", "web-pod");
  }

  private static void select(Locator text) {
    text.evaluate("element => getSelection().selectAllChildren(element)");
  }

  private static ObjectReport objects(String health, String... names) {
    String object =
        "{ref: {kind: Deployment, name: %1$s}, health: %2$s, pods: [{name: %1$s-pod, health: %2$s, state: Running, createdAt: '2026-01-01T10:00:00Z'}]}";
    return Json.read(
        yaml(
            Stream.of(names)
                .map(name -> object.formatted(name, health))
                .collect(joining(", ", "objects: [", "]"))),
        ObjectReport.class);
  }
}
