package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostPolicy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PoolMemberProgressTest {
  private static final PoolMembership.Orders FIRST = PoolMembership.Orders.FIRST;

  @Test
  void leaveToRebootEndsWithTheOrderThatGaveIt() {
    PoolMemberProgress settled = PoolMemberProgress.NONE.withSettled(FIRST);

    assertThat(PoolMemberProgress.NONE.mayReboot(ordered(FIRST, true))).isTrue();
    assertThat(settled.mayReboot(ordered(FIRST, true))).isFalse();
    assertThat(settled.mayReboot(ordered(FIRST.withUpdates(2), false))).isFalse();
    assertThat(settled.mayReboot(ordered(FIRST.withUpdates(2), true))).isTrue();
  }

  private static PoolMembership ordered(PoolMembership.Orders orders, boolean mayReboot) {
    return new PoolMembership(
        "v1", null, orders, mayReboot, Map.of(), Map.of(), List.of(), 0, HostPolicy.NONE, false, 0);
  }
}
