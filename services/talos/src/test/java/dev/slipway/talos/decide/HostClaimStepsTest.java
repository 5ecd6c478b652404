package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HostClaimStepsTest {
  private static final HostClaimStatus WRITTEN =
      new HostClaimStatus(
          new ObjectRef("host-1", "default"),
          List.of(),
          true,
          new HostClaimStatus.Imaging(ModelCluster.CLUSTER.talosImage(), "config"),
          0,
          0,
          null,
          false,
          null);

  @Test
  void aWrittenHostIsLeftToTheDecisionsThatDrainAndCheckIt() {
    assertThat(decide(Optional.of(WRITTEN), 0))
        .isInstanceOfSatisfying(
            HostClaimSteps.Written.class,
            written -> assertThat(written.state().member().reimages()).isZero());
  }

  @Test
  void aClaimWhoseStatusIsLostIsAskedForNoImage() {
    assertThat(decide(Optional.empty(), 0)).isInstanceOf(HostClaimSteps.Blocked.class);
  }

  @Test
  void aHostWithNoImageTakesTheOrderAtOnceUnlessThatIsWithdrawn() {
    assertThat(
            Stream.of(0, 1)
                .map(
                    withdrawn ->
                        (HostClaimSteps.Unwritten)
                            decide(Optional.of(WRITTEN.withProvisioned(false)), withdrawn)))
        .extracting(stage -> stage.state().member().reimages())
        .containsExactly(1, 0);
  }

  /** For a running member that has been ordered a new image. */
  private static HostClaimSteps.Stage decide(Optional<HostClaimStatus> reported, int withdrawn) {
    ModelMachine member = new ModelCluster(1).machine("pool-1");
    member.orders = member.orders.withReimages(1);
    member.withdrawn = withdrawn;
    Snapshot<MachineSpec, MachineStatus> machine = member.snapshot();
    Metadata owned =
        new Metadata(
            "pool-1",
            "default",
            "claim",
            1,
            "1",
            Instant.EPOCH,
            null,
            Map.of(),
            Map.of(),
            List.of(new OwnerReference("Machine", "pool-1", machine.metadata().uid())));
    Resource claim =
        new Resource("slipway.dev/v1alpha1", "HostClaim", owned, Json.object(), machine.status());
    return HostClaimSteps.decide(
        machine,
        Optional.of(new Snapshot<>(claim, ModelCluster.CLAIM, reported)),
        MachineState.of(machine, MachineProgress.NONE));
  }
}
