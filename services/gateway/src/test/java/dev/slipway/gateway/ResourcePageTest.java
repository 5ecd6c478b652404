package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.testkit.Console;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import org.junit.jupiter.api.Test;

/** A resource's page, in a browser. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class ResourcePageTest extends ConsoleInBrowser {
  @Test
  void aPageFollowsItsResourceWithoutAReload() {
    apply(cluster(false));
    Console console = signInAs("viewer");
    console.follow("edge");

    reportReady(resource("clusters/edge"), Json.object());

    console.awaitText("#phase", "Ready");
    console.photograph("cluster");
    console.usePhone();
    assertThat(console.scrollsSideways()).isFalse();
  }
}
