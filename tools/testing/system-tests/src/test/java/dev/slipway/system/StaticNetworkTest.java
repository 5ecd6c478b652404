package dev.slipway.system;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The rack of the guide, through a kill, a restore of an older backup, and a change of address. */
class StaticNetworkTest {
  private static final String WORKER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: rack-extra}
      spec: {clusterRef: rack, role: worker, hostSelector: {}%s}
      """;

  @Test
  void noAddressIsGivenTwice() throws Exception {
    try (Site site = new Site()) {
      site.slipway("up", "--simulate", "6").ok();
      site.edit("rack/workers.yaml", text -> text.replace("targetSize: 2", "targetSize: 1"));
      String rack = site.examples.resolve("rack").toString();
      site.slipway("apply", "-f", rack).ok();
      await()
          .atMost(Site.PATIENCE)
          .pollInterval(Duration.ofMillis(20))
          .until(() -> !holders(site).isEmpty());
      site.process("supervisor").destroyForcibly();
      site.process("all-in-one").destroyForcibly();
      // It knows of some addresses at most, and of only one member.
      String backup = site.folder.resolve("backup.zip").toString();
      site.slipway("backup", backup).ok();

      site.slipway("up").ok();
      site.edit("rack/workers.yaml", text -> text.replace("targetSize: 1", "targetSize: 2"));
      site.slipway("apply", "-f", rack, "--wait", "--timeout", "5m").ok();
      Map<String, String> before = awaitNodesAtTheirAddresses(site, 5);
      assertThat(before)
          .containsEntry(site.rackSubnet + "20", "rack-cp-1")
          .containsEntry(site.rackSubnet + "22", "rack-cp-3");

      site.slipway("down").ok();
      PrivateFiles.delete(site.folder.resolve("postgres"));
      site.slipway("restore", backup).ok();
      site.slipway("up").ok();
      site.slipway("apply", "-f", worker(site, ""), "--wait", "--timeout", "5m").ok();
      assertThat(awaitNodesAtTheirAddresses(site, 6)).containsAllEntriesOf(before);

      movesThroughATrialAndFreesItsOldAddress(site);
      site.edit("rack/cluster.yaml", text -> text.replace(".20-", ".21-"));
      assertThat(site.slipway("apply", "-f", rack).err()).contains("which Machine rack-cp-1 holds");
      assertThat(site.slipway("delete", "addresspool", "rack-1").err()).contains("is in use");
      assertThat(site.recorded("wipe")).isEmpty();
      assertThat(site.recorded("reboot")).isEmpty();
    }
  }

  private static void movesThroughATrialAndFreesItsOldAddress(Site site) throws IOException {
    String address = site.rackSubnet + "99";
    String moved =
        worker(
            site,
            ", hostNetwork: {links: [{name: one, nics: [eth1], addresses: [" + address + "/24]}]}");
    assertThat(site.slipway("diff", "-f", moved).out())
        .contains("one gets " + address + "/24", "no reboot");
    site.slipway("apply", "-f", moved).ok();
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(site.get("machine", "rack-extra").toString()).contains("TryingNetwork"));
    site.slipway("wait", "machine", "rack-extra", "--timeout", "3m").ok();
    assertThat(awaitNodesAtTheirAddresses(site, 6)).containsEntry(address, "rack-extra");
  }

  private static String worker(Site site, String more) throws IOException {
    return Files.writeString(site.folder.resolve("extra.yaml"), WORKER.formatted(more)).toString();
  }

  /** Until the pool's holders are just what the simulated servers answer at, one address each. */
  private static Map<String, String> awaitNodesAtTheirAddresses(Site site, int nodes) {
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () -> {
              Map<String, String> answering = new HashMap<>();
              for (JsonNode host : Json.read(site.simulate("GET", "/hosts", ""), JsonNode.class)) {
                host.path("answersAt")
                    .forEach(
                        address ->
                            answering.merge(
                                address.asText(), host.path("hostname").asText(), String::concat));
              }
              assertThat(answering).hasSize(nodes).isEqualTo(holders(site));
            });
    return holders(site);
  }

  private static Map<String, String> holders(Site site) {
    return site.get("addresspool", "rack-1")
        .at("/status/holders")
        .propertyStream()
        .collect(toMap(Map.Entry::getKey, holder -> holder.getValue().asText()));
  }
}
