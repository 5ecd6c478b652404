package dev.slipway.inventory.claim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.Report;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostDecisionsTest {
  private static final HostClaim CLAIM = HostFixtures.claim("m", "uid", HostFixtures.ANY);

  @Test
  void saysHowManyHostsFailedWhichTest() {
    List<Metal3Host> hosts =
        List.of(
            with("/metadata/labels", "rack", "b"),
            with("/spec/consumerRef", "name", "theirs"),
            with("/spec/image", "url", "http://theirs"),
            with("/status", "errorType", "inspection error"),
            with("/status/provisioning", "state", "inspecting"),
            with("/status/hardware", "ramMebibytes", "1024"),
            Metal3Host.of(HostFixtures.available("tiny", 2)),
            Metal3Host.of(HostFixtures.available("named", 8)));
    assertThat(
            HostMatcher.whyNoneFits(
                HostFixtures.claim(
                    "m", "uid", new HostSelector(Map.of("rack", "a"), List.of(), 4, "8Gi", null)),
                hosts,
                host -> host.name().equals("named")))
        .isEqualTo(
            "No host fits, of 8 in this namespace: 1 without the labels, 2 in use, 1 in error, 1 not in the state available, 1 with too few CPUs, 1 with too little memory, 1 named by another Machine or a pool");
  }

  @Test
  void passesOverAHostThatCouldNotBootTheImageOrBeFreed() {
    Image image =
        new Image(
            "http://images.example.com/openstack-amd64.raw",
            "abc",
            Image.ChecksumType.SHA256,
            Image.Format.RAW);
    HostClaimSpec amd64 = new HostClaimSpec("edge", null, HostFixtures.ANY, image, "config");
    ObjectNode nvme = HostFixtures.available("h", 8);
    nvme.withArray("/status/hardware/storage").addObject().put("name", "/dev/nvme0n1");
    ObjectNode staysOn = HostFixtures.available("h", 8);
    staysOn.withObject("/spec").put("disablePowerOff", true);

    assertThat(HostMatcher.incompatible(amd64, with("/status/hardware/cpu", "arch", "x86_64")))
        .isEmpty();
    assertThat(HostMatcher.incompatible(amd64, with("/status/hardware/cpu", "arch", "aarch64")))
        .contains(HostMatcher.Mismatch.ARCHITECTURE);
    assertThat(
            HostMatcher.whyNoneFits(
                CLAIM, List.of(Metal3Host.of(nvme), Metal3Host.of(staysOn)), host -> false))
        .endsWith("1 without /dev/sda or rootDeviceHints, 1 set to disablePowerOff");

    nvme.withObject("/spec/rootDeviceHints").put("deviceName", "/dev/nvme0n1");
    assertThat(HostMatcher.incompatible(amd64, Metal3Host.of(nvme))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "available,'',BOUND,true",
    "provisioning,provisioning error,BOUND,true",
    "provisioning,'',BOUND,false",
    "provisioned,'',BOUND,false",
    "provisioned,power management error,PROVISIONED,false",
    "available,'',PROVISIONED,false"
  })
  void takesANewImageOnlyWhileNothingHasBeenWritten(
      String state, String error, HostBinding.Stage stage, boolean rewrites) {
    Metal3Host host = written("http://images.example.com/old.raw", state, error);
    assertThat(
            ProvisioningRules.mayRewrite(
                CLAIM, new HostBinding(host.ref(), "1", HostFixtures.ANY, stage, 0), host))
        .isEqualTo(rewrites);
  }

  @ParameterizedTest
  @CsvSource({
    "provisioning,provisioning error,1,BOUND,0,true",
    "available,power management error,1,BOUND,1,true",
    "deprovisioning,'',1,BOUND,0,true",
    "provisioning,'',0,BOUND,0,false",
    "provisioning,provisioning error,1,BOUND,2,false",
    "provisioned,power management error,1,BOUND,0,false",
    "deprovisioning,provisioning error,1,PROVISIONED,0,false"
  })
  void givesUpOnlyAFailedHostThatWasNeverProvisionedAndOnlyTwice(
      String state,
      String error,
      int failures,
      HostBinding.Stage stage,
      int before,
      boolean givesUp) {
    ObjectNode json = HostFixtures.available("h", 8);
    json.withObject("/status")
        .put("errorType", error)
        .put("errorCount", failures)
        .withObject("/provisioning")
        .put("state", state);
    Metal3Host host = Metal3Host.of(json);
    assertThat(
            ProvisioningRules.mayGiveUpHost(
                CLAIM,
                new HostBinding(host.ref(), "1", HostFixtures.ANY, stage, before).advancedTo(host),
                host))
        .isEqualTo(givesUp);
  }

  @Test
  void aHostWithADiskThatAPoolNamesIsLeftToThatPool() {
    ObjectNode json = HostFixtures.available("h", 8);
    json.withArray("/status/hardware/storage")
        .addObject()
        .put("name", "/dev/sdb")
        .put("wwn", "0x5000C5");
    Metal3Host host = Metal3Host.of(json);
    MachinePoolSpec pool =
        Kinds.MACHINE_POOL.readSpec(
            Documents.read(
                    "{statefulConfig: {db: {preservedState: {disks: {data: {source: '0x5000c5'}}}}}}")
                .get(0)
                .content());
    var runs = HostFixtures.runsOf(CLAIM);
    ReservedHosts reserved = new ReservedHosts(runs);

    runs.resources().apply(Kinds.MACHINE_POOL, "elsewhere", "db", pool);
    assertThat(HostMatcher.mismatch(CLAIM, host, reserved)).isEmpty();
    runs.resources().apply(Kinds.MACHINE_POOL, "default", "db", pool);
    assertThat(HostMatcher.mismatch(CLAIM, host, reserved)).contains(HostMatcher.Mismatch.RESERVED);
    runs.resources().remove(Kinds.MACHINE_POOL.key("default", "db"));
    assertThat(HostMatcher.mismatch(CLAIM, host, reserved)).isEmpty();
  }

  @Test
  void aHostAtTheAddressOfAnExistingMachineIsNotTaken() {
    Metal3Host host = Metal3Host.of(HostFixtures.available("h", 8));
    var runs = HostFixtures.runsOf(CLAIM);
    ReservedHosts reserved = new ReservedHosts(runs);
    assertThat(reserved.existingOn(host)).isEmpty();

    runs.resources()
        .apply(
            Kinds.MACHINE,
            "default",
            "old",
            Kinds.MACHINE.readSpec(
                Documents.read("{clusterRef: old, role: worker, existing: {address: 10.0.0.1}}")
                    .get(0)
                    .content()));

    assertThat(HostMatcher.mismatch(CLAIM, host, reserved)).contains(HostMatcher.Mismatch.RESERVED);
    assertThat(reserved.existingOn(host)).contains(Kinds.MACHINE.key("default", "old"));
  }

  @Test
  void aHostSaysWhatTakingItErases() {
    ObjectNode json = HostFixtures.available("h", 8);
    json.withArray("/status/hardware/storage")
        .addObject()
        .put("name", "/dev/sdb")
        .put("sizeBytes", 2_000_000_000_000L);
    assertThat(erasure(json)).contains("erases no data disk");
    json.withObject("/spec").remove("automatedCleaningMode");
    assertThat(erasure(json)).contains("every disk", "/dev/sdb (2000 GB)");
  }

  private static String erasure(ObjectNode json) {
    Metal3Host host = Metal3Host.of(json);
    return new HostStatus(
            null,
            null,
            0,
            0,
            false,
            null,
            List.of(),
            host.hardware().disks(),
            host.cleaningMode(),
            List.of(),
            null,
            null,
            List.of())
        .erasure();
  }

  @Test
  void isReadyOnlyForWhatTheHostWasWrittenWith() {
    assertThat(reason(CLAIM, written(HostFixtures.IMAGE.url(), "provisioned", "")))
        .isEqualTo("Ready");
    assertThat(reason(CLAIM, written("http://images.example.com/old.raw", "provisioned", "")))
        .isEqualTo("ChangeNotSupported");
    assertThat(
            reason(
                HostFixtures.claim(
                    "m", "uid", new HostSelector(Map.of(), List.of(), 99, null, null)),
                written(HostFixtures.IMAGE.url(), "provisioned", "")))
        .isEqualTo("ChangeNotSupported");
    assertThat(
            reason(CLAIM, written(HostFixtures.IMAGE.url(), "provisioning", "provisioning error")))
        .isEqualTo("HostError");
  }

  @Test
  void anErrorOfAHostThatHasItsImageIsAFailureAndNotPutDownToTheImage() {
    Metal3Host host = written(HostFixtures.IMAGE.url(), "provisioned", "power management error");

    Report report =
        ClaimReports.report(
            CLAIM,
            new HostBinding(host.ref(), "1", HostFixtures.ANY, HostBinding.Stage.PROVISIONED, 0),
            host);

    assertThat(report.phase()).isEqualTo("Failed");
    assertThat(report.readiness().advice()).contains("power").doesNotContain("checksum");
  }

  private static String reason(HostClaim claim, Metal3Host host) {
    return ClaimReports.report(
            claim,
            new HostBinding(host.ref(), "1", HostFixtures.ANY, HostBinding.Stage.BOUND, 0),
            host)
        .readiness()
        .reason();
  }

  private static Metal3Host written(String url, String state, String error) {
    ObjectNode host = HostFixtures.available("h", 8);
    host.withObject("/spec")
        .set("image", ((ObjectNode) Json.tree(HostFixtures.IMAGE)).put("url", url));
    host.withObject("/spec/userData").put("name", "config");
    host.withObject("/status")
        .put("errorType", error)
        .withObject("/provisioning")
        .put("state", state);
    return Metal3Host.of(host);
  }

  private static Metal3Host with(String pointer, String field, String value) {
    ObjectNode host = HostFixtures.available("h", 8);
    host.withObject(pointer).put(field, value);
    return Metal3Host.of(host);
  }
}
