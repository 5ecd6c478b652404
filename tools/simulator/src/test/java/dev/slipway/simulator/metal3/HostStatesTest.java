package dev.slipway.simulator.metal3;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.simulator.metal3.HostStates.ClearReboot;
import dev.slipway.simulator.metal3.HostStates.Enter;
import dev.slipway.simulator.metal3.HostStates.Host;
import dev.slipway.simulator.metal3.HostStates.Power;
import dev.slipway.simulator.metal3.HostStates.Request;
import dev.slipway.simulator.metal3.HostStates.Rest;
import dev.slipway.simulator.metal3.HostStates.Step;
import dev.slipway.simulator.rack.Hardware;
import dev.slipway.simulator.work.Json;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HostStatesTest {
  @Test
  void provisionsOnlyWithAnImageAndOnline() {
    assertThat(available(true, "a.raw")).isEqualTo(new Enter("provisioning"));
    assertThat(available(false, "a.raw")).isEqualTo(new Rest());
    assertThat(available(true, "")).isEqualTo(new Power(true));
  }

  @Test
  void deprovisionsWhenTheUrlChangesOrGoes() {
    assertThat(provisioned("a.raw", true)).isEqualTo(new Rest());
    assertThat(provisioned("b.raw", true)).isEqualTo(new Enter("deprovisioning"));
    assertThat(provisioned("", true)).isEqualTo(new Enter("deprovisioning"));
  }

  @Test
  void deprovisionsAfterAProvisioningError() {
    assertThat(HostStates.next(new Host("provisioning", true, true, false, "a.raw", "", Set.of())))
        .isEqualTo(new Enter("deprovisioning"));
  }

  @Test
  void clearsAPlainRebootAnnotationOnceOffButHoldsForAKeyedOne() {
    assertThat(provisioned("a.raw", true, Request.REBOOT)).isEqualTo(new Power(false));
    assertThat(provisioned("a.raw", false, Request.REBOOT)).isEqualTo(new ClearReboot());
    assertThat(provisioned("a.raw", false, Request.HOLD_OFF)).isEqualTo(new Rest());
    assertThat(provisioned("a.raw", false)).isEqualTo(new Power(true));
  }

  @Test
  void leavesAPausedOrDetachedHostAlone() {
    assertThat(provisioned("", true, Request.PAUSE, Request.DELETE))
        .isEqualTo(new HostStates.Ignore());
    assertThat(provisioned("", true, Request.DETACH)).isEqualTo(new HostStates.Detach());
  }

  @Test
  void deprovisionsADeletedHostUnlessItIsDetached() {
    assertThat(provisioned("a.raw", true, Request.DELETE)).isEqualTo(new Enter("deprovisioning"));
    assertThat(provisioned("a.raw", true, Request.DELETE, Request.DETACH))
        .isEqualTo(new Enter("deleting"));
  }

  @Test
  void rootDeviceHintsMustAllMatch() {
    var disks =
        List.of(
            new Hardware.Disk("/dev/sda", 100L << 30, false, "A"),
            new Hardware.Disk("/dev/sdb", 900L << 30, true, "B"));
    ObjectNode large = Json.MAPPER.createObjectNode().put("minSizeGigabytes", 500);

    assertThat(RootDisk.choose(disks, MissingNode.getInstance())).contains("/dev/sda");
    assertThat(RootDisk.choose(disks, large)).contains("/dev/sdb");
    assertThat(RootDisk.choose(disks, large.put("rotational", false))).isEmpty();
  }

  private static Step available(boolean online, String url) {
    return HostStates.next(new Host("available", false, online, false, url, "", Set.of()));
  }

  private static Step provisioned(String wantedUrl, boolean poweredOn, Request... requests) {
    return HostStates.next(
        new Host("provisioned", false, true, poweredOn, wantedUrl, "a.raw", Set.of(requests)));
  }
}
