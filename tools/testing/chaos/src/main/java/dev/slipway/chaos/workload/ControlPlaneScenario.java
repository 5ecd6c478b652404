package dev.slipway.chaos.workload;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.servers.FreePorts;
import java.util.Map;

/** Makes the cluster, and then takes one of its three control planes out and puts it back. */
record ControlPlaneScenario(ChaosUser user) implements UserScenario {
  private static final ResourceKey THIRD = ChaosUser.key(Kinds.MACHINE, "edge-cp-3");

  @Override
  public void begin() {
    user.apply(
        ChaosUser.template("cluster.yaml", Map.of("PORT", FreePorts.next()))
            + machine(1)
            + machine(2)
            + machine(3));
  }

  @Override
  public void round(int number) {
    user.awaitReady(THIRD);
    user.delete(THIRD);
    user.apply(machine(3));
    user.awaitReady(THIRD);
  }

  private static String machine(int number) {
    return ChaosUser.template(
        "control-plane.yaml", Map.of("NUMBER", number, "BOOTSTRAP", number == 1));
  }
}
