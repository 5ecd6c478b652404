package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TemplateRevisionTest {
  private static final String A = "a".repeat(64);
  private static final String B = "b".repeat(64);

  @Test
  void ofTheClustersImageOnlyTheSchematicMakesANewRevision() {
    assertThat(id("one", Map.of())).isEqualTo(id("two", Map.of())).isNotEqualTo(id(A, Map.of()));
    assertThat(id(A, Map.of())).isNotEqualTo(id(B, Map.of()));
  }

  @Test
  void membersOfRelease010KeepTheirRevisionUntilTheSchematicChanges() {
    String stored = id("plain", Map.of());
    Map<String, TemplateRevision> known = Map.of(stored, revision(A, List.of(), Map.of()));

    assertThat(id(A, known)).isEqualTo(stored);
    assertThat(id(B, known)).isNotEqualTo(stored);
  }

  @Test
  void theClustersPatchesMakeANewRevision() {
    TemplateRevision patched =
        revision("plain", List.of(Json.object().put("debug", true)), Map.of());

    assertThat(patched.id()).isNotEqualTo(id("plain", Map.of()));
    assertThat(patched.pins().strategicPatches()).hasSize(1);
  }

  private static String id(String folder, Map<String, TemplateRevision> known) {
    return revision(folder, List.of(), known).id();
  }

  private static TemplateRevision revision(
      String folder, List<JsonNode> patches, Map<String, TemplateRevision> known) {
    Image image =
        new Image(
            "http://images.example.com/" + folder + "/v1.12.6/openstack.raw",
            "0",
            Image.ChecksumType.SHA256,
            Image.Format.RAW);
    return TemplateRevision.of(
        "worker",
        Kinds.MACHINE_TEMPLATE.readSpec(Json.object().set("hostSelector", Json.object())),
        new TemplateRevision.Base(
            new PoolMembership.Pins("v1.12.6", "v1.34.3", image, null, patches),
            new TalosConfig(null, null, null, List.of(), List.of()),
            null),
        new MachinePoolSpec.AllInstances(Map.of(), Map.of()),
        known);
  }
}
