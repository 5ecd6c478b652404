package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.testkit.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a person does in the console after the demo. */
record ConsoleTour(Site site, Console console) {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String STEPS =
      "[{weight: 30, duration: 8s}, {approval: true}, {weight: 50, duration: 2m}]";

  void lookAround() {
    console.awaitText(".tallies li", "5 of 5 Ready");
    console.photograph("overview");
    console.follow("Hosts");
    console.awaitText(".resources td", "edge-cp-1");
    assertThat(console.page.locator(".zones li").count()).isEqualTo(3);
    console.photograph("hosts");
    console.follow("Overview");
    console.follow("edge");
    console.awaitText(".tree li", "edge-worker-2");
    console.photograph("cluster");
  }

  /** A Role may have any name, and the message of a failed source quotes its path. */
  void readMarkupAsText() throws IOException {
    String application =
        """
        apiVersion: slipway.dev/v1alpha1
        kind: Application
        metadata: {name: %s}
        spec: {clusterRef: edge, targetNamespace: odd, source: %s}
        """;
    String role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: '%s'}}";
    Path file =
        Files.writeString(
            site.folder.resolve("odd.yaml"),
            application.formatted("odd-name", "{inline: [%s]}".formatted(role.formatted(MARKUP)))
                + "---\n"
                + application.formatted(
                    "odd-path",
                    "{git: {url: '%s', path: '%s'}}".formatted(site.repo.toUri(), MARKUP)));
    console.follow("Overview");
    site.slipway("apply", "-f", file.toString()).ok();

    console.awaitText(".attention li", MARKUP);
    assertThat(console.page.locator("main img").count()).isZero();
    console.photograph("overview-in-trouble");
    console.follow("odd-name");
    console.awaitText("#objects li", "odd/" + MARKUP);
    assertThat(console.page.locator("main img").count()).isZero();

    console.follow("Overview");
    site.slipway("delete", "application", "odd-name", "--wait").ok();
    site.slipway("delete", "application", "odd-path", "--wait").ok();
  }

  void approveAndPromoteOneRolloutAndAbortTheNext() throws IOException {
    Releases releases = new Releases(site, STEPS);
    open(releases.rolloutOf(releases.release("2.0")));
    console.awaitText("#held", "Waiting for approval");
    assertThat(console.page.locator(".plot circle.reading").count()).isPositive();
    console.awaitText(".forecast", "the evidence should take about");
    console.photograph("rollout");
    console.press("approve");
    console.awaitText("#requests li", "Accepted approve");
    console.press("promote");
    console.awaitText("#phase", "Promoted");
    releases.awaitShop("Ready");
    assertThat(releases.deployments()).containsExactly("2.0 x2");

    open(releases.rolloutOf(releases.release("2.1")));
    console.press("abort");
    console.awaitText("#phase", "RolledBack");
    console.follow("shop");
    console.awaitText("#conditions li", "RevisionRejected");
    console.awaitText("#objects li", "shop/settings");
    console.awaitText("#diff", "Compared at");
    console.photograph("application");
    assertThat(releases.deployments()).containsExactly("2.0 x2");

    releases.release("2.0");
    console.press("sync");

    releases.awaitShop("Ready");
    assertThat(site.slipway("audit").ok())
        .containsPattern("console +promote")
        .containsPattern("console +sync");
  }

  private void open(String rollout) {
    console.follow("Overview");
    console.follow(rollout);
  }
}
