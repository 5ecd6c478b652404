package dev.slipway.simulator.metal3;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.simulator.metal3.HostStateMachine.ClearReboot;
import dev.slipway.simulator.metal3.HostStateMachine.Enter;
import dev.slipway.simulator.metal3.HostStateMachine.Host;
import dev.slipway.simulator.metal3.HostStateMachine.Idle;
import dev.slipway.simulator.metal3.HostStateMachine.Power;
import dev.slipway.simulator.metal3.HostStateMachine.Request;
import dev.slipway.simulator.metal3.HostStateMachine.Step;
import dev.slipway.simulator.rack.HostHardware;
import dev.slipway.simulator.support.PlainJson;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HostStateMachineTest {
  @Test
  void provisionsOnlyWithAnImageAndOnline() {
    assertThat(available(true, "a.raw")).isEqualTo(new Enter("provisioning"));
    assertThat(available(false, "a.raw")).isEqualTo(new Idle());
    assertThat(available(true, "")).isEqualTo(new Power(true));
  }

  @Test
  void deprovisionsWhenTheUrlChangesOrGoes() {
    assertThat(provisioned("a.raw", true)).isEqualTo(new Idle());
    assertThat(provisioned("b.raw", true)).isEqualTo(new Enter("deprovisioning"));
    assertThat(provisioned("", true)).isEqualTo(new Enter("deprovisioning"));
  }

  @Test
  void deprovisionsAfterAProvisioningError() {
    assertThat(
            HostStateMachine.next(
                new Host("provisioning", true, true, false, "a.raw", "", Set.of())))
        .isEqualTo(new Enter("deprovisioning"));
  }

  @Test
  void clearsAPlainRebootAnnotationOnceOffButHoldsForAKeyedOne() {
    assertThat(provisioned("a.raw", true, Request.REBOOT)).isEqualTo(new Power(false));
    assertThat(provisioned("a.raw", false, Request.REBOOT)).isEqualTo(new ClearReboot());
    assertThat(provisioned("a.raw", false, Request.HOLD_OFF)).isEqualTo(new Idle());
    assertThat(provisioned("a.raw", false)).isEqualTo(new Power(true));
  }

  @Test
  void leavesAPausedOrDetachedHostAlone() {
    assertThat(provisioned("", true, Request.PAUSE, Request.DELETE))
        .isEqualTo(new HostStateMachine.Ignore());
    assertThat(provisioned("", true, Request.DETACH)).isEqualTo(new HostStateMachine.Detach());
  }

  @Test
  void deprovisionsADeletedHostUnlessItIsDetached() {
    assertThat(provisioned("a.raw", true, Request.DELETE)).isEqualTo(new Enter("deprovisioning"));
    assertThat(provisioned("a.raw", true, Request.DELETE, Request.DETACH))
        .isEqualTo(new Enter("deleting"));
  }

  @Test
  void anErrorIsClearedOnlyOnceTheHostIsDeprovisioning() {
    assertThat(
            HostStateMachine.next(
                new Host("deprovisioning", true, true, false, "a.raw", "", Set.of())))
        .isEqualTo(new HostStateMachine.ClearError());
  }

  @Test
  void rootDeviceHintsMustAllMatch() {
    var disks =
        List.of(
            new HostHardware.Disk("/dev/sda", 100L << 30, false, "A"),
            new HostHardware.Disk("/dev/sdb", 900L << 30, true, "B"));
    ObjectNode large = PlainJson.MAPPER.createObjectNode().put("minSizeGigabytes", 500);

    assertThat(RootDeviceHints.choose(disks, MissingNode.getInstance())).contains("/dev/sda");
    assertThat(RootDeviceHints.choose(disks, large)).contains("/dev/sdb");
    assertThat(RootDeviceHints.choose(disks, large.put("deviceName", disks.get(1).busPath())))
        .contains("/dev/sdb");
    assertThat(RootDeviceHints.choose(disks, large.put("rotational", false))).isEmpty();
  }

  private static Step available(boolean online, String url) {
    return HostStateMachine.next(new Host("available", false, online, false, url, "", Set.of()));
  }

  private static Step provisioned(String wantedUrl, boolean poweredOn, Request... requests) {
    return HostStateMachine.next(
        new Host("provisioned", false, true, poweredOn, wantedUrl, "a.raw", Set.of(requests)));
  }
}
