package dev.slipway.chaos.work;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.servers.FreePorts;
import java.util.Map;

/** Makes the cluster, and then takes one of its three control planes out and puts it back. */
record ControlPlanes(User user) implements Chore {
  private static final ResourceKey THIRD = User.key(Kinds.MACHINE, "edge-cp-3");

  @Override
  public void begin() {
    user.apply(
        User.template("cluster.yaml", Map.of("PORT", FreePorts.next()))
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
    return User.template("control-plane.yaml", Map.of("NUMBER", number, "BOOTSTRAP", number == 1));
  }
}
