package dev.slipway.gateway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RestorePlanTest {
  private static final Desired POOL = resource("MachinePool", "workers", 10);

  @Test
  void takesWhatWasChangedOrMadeSinceTheBackup() {
    Desired grown = resource("MachinePool", "workers", 20);
    Desired member = resource("Machine", "workers-3", 21);

    RestorePlan plan =
        RestorePlan.decide(
            Map.of(POOL.key(), POOL), Map.of(grown.key(), live(grown), member.key(), live(member)));

    assertThat(plan.resources().values()).containsExactlyInAnyOrder(grown, member);
    assertThat(plan.suspended()).isEmpty();
  }

  @Test
  void doesNotBringBackWhatWasDeletedSince() {
    RestorePlan plan =
        RestorePlan.decide(
            Map.of(POOL.key(), POOL),
            Map.of(POOL.key(), new TopicTable.Entry<>(11, null, 0, 0, false)));

    assertThat(plan.resources()).isEmpty();
    assertThat(plan.removed()).containsExactly(POOL.key());
  }

  @Test
  void suspendsWhatTheTopicCannotVouchForAndDropsItsActions() {
    Action replace =
        new Action("id", Action.Verb.REPLACE, null, List.of(), null, Instant.EPOCH, null);
    Desired cluster = resource("Cluster", "edge", 10);
    Desired host = resource("Host", "host-1", 10);

    RestorePlan plan =
        RestorePlan.decide(
            Map.of(
                POOL.key(), POOL.withActions(false, List.of(replace)),
                cluster.key(), cluster,
                host.key(), host),
            Map.of(cluster.key(), new TopicTable.Entry<>(9, null, 0, 0, false)));

    assertThat(plan.resources().values())
        .containsExactlyInAnyOrder(
            POOL.withActions(true, List.of()), cluster.withActions(true, List.of()), host);
    assertThat(plan.removed()).isEmpty();
  }

  @Test
  void suspendsTheOwnerOfARolloutOnlyIfThatHasMovedOn() {
    OwnerReference owner = new OwnerReference("MachinePool", "workers", "uid-workers");
    Desired rollout = resource("Rollout", "workers-a", 12, owner);
    var topic = Map.of(POOL.key(), live(POOL), rollout.key(), live(rollout));

    assertThat(RestorePlan.decide(Map.of(POOL.key(), POOL), topic).suspended())
        .containsExactly(entry(POOL.key(), RestorePlan.ROLLED_OUT));
    assertThat(
            RestorePlan.decide(Map.of(POOL.key(), POOL, rollout.key(), rollout), topic).suspended())
        .isEmpty();
  }

  @Test
  void dropsAMemberWhoseTombstoneHasExpiredButNotOneWhoseTopicIsLost() {
    Desired member =
        resource(
            "Machine",
            "workers-1",
            11,
            new OwnerReference("MachinePool", "workers", "uid-workers"));
    Desired claim =
        resource(
            "HostClaim",
            "workers-1",
            12,
            new OwnerReference("Machine", "workers-1", "uid-workers-1"));
    var backup = Map.of(POOL.key(), POOL, member.key(), member, claim.key(), claim);

    assertThat(RestorePlan.decide(backup, Map.of(POOL.key(), live(POOL))).removed())
        .containsExactlyInAnyOrder(member.key(), claim.key());
    assertThat(RestorePlan.decide(backup, Map.of()).suspended()).hasSize(3);
  }

  @Test
  void suspendsAPoolWhoseTemplatesGoThroughAPolicy() {
    ObjectNode spec = Json.object();
    spec.putObject("promotion").put("policyRef", "nodes");
    Desired gated = Desired.of("MachinePool", POOL.metadata(), spec);

    assertThat(
            RestorePlan.decide(Map.of(gated.key(), gated), Map.of(gated.key(), live(gated)))
                .suspended())
        .containsExactly(entry(gated.key(), RestorePlan.GATED));
  }

  private static TopicTable.Entry<Desired> live(Desired desired) {
    return new TopicTable.Entry<>(SpecCatalog.sequenceOf(desired), desired, 0, 0, false);
  }

  private static Desired resource(
      String kind, String name, long sequence, OwnerReference... owners) {
    return Desired.of(
        kind,
        new Metadata(
            name,
            "default",
            "uid-" + name,
            1,
            Long.toString(sequence),
            Instant.EPOCH,
            null,
            Map.of(),
            Map.of(),
            List.of(owners)),
        Json.object());
  }
}
