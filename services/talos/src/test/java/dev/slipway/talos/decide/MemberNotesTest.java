package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.HostCare;
import dev.slipway.model.kinds.Membership;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemberNotesTest {
  private static final Membership.Orders FIRST = Membership.Orders.FIRST;

  @Test
  void leaveToRebootEndsWithTheOrderThatGaveIt() {
    MemberNotes settled = MemberNotes.NONE.withSettled(FIRST);

    assertThat(MemberNotes.NONE.mayReboot(ordered(FIRST, true))).isTrue();
    assertThat(settled.mayReboot(ordered(FIRST, true))).isFalse();
    assertThat(settled.mayReboot(ordered(FIRST.withUpdates(2), false))).isFalse();
    assertThat(settled.mayReboot(ordered(FIRST.withUpdates(2), true))).isTrue();
  }

  private static Membership ordered(Membership.Orders orders, boolean mayReboot) {
    return new Membership(
        "v1", null, orders, mayReboot, Map.of(), Map.of(), List.of(), 0, HostCare.NONE, false, 0);
  }
}
