package dev.slipway.inventory.claim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostSelectionTest {
  /** A BMC's virtual medium, two volumes of one controller, and two NVMe drives. No /dev/sda. */
  private static final String DISKS =
      """
      - {name: /dev/vda, sizeBytes: 1000000, serialNumber: BMC}
      - {name: /dev/vdb, sizeBytes: 4000000000000, rotational: true, wwn: '0x6', serialNumber: V1}
      - {name: /dev/vdc, sizeBytes: 8000000000000, rotational: true, wwn: '0x6'}
      - {name: /dev/nvme0n1, sizeBytes: 960000000000, wwn: eui.1, serialNumber: N0}
      - {name: /dev/disk/by-path/pci-1, alternateNames: [/dev/nvme1n1], sizeBytes: 240000000000}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {key: rack, operator: In, values: [a, b]}                    | true
          {key: rack, operator: In, values: [b]}                       | false
          {key: gpu, operator: In, values: ['']}                       | false
          {key: rack, operator: NotIn, values: [a]}                    | false
          {key: gpu, operator: NotIn, values: [a]}                     | true
          {key: rack, operator: Exists}                                | true
          {key: rack, operator: DoesNotExist}                          | false
          {key: gpu, operator: DoesNotExist}                           | true
          {key: rack, operator: Exists}, {key: gpu, operator: Exists}  | false
          """)
  void everyExpressionMustHold(String expressions, boolean taken) {
    HostClaim claim = claim("{hostSelector: {matchExpressions: [" + expressions + "]}}");
    Metal3Host host = Metal3Host.of(HostFixtures.available("h", 8));

    assertThat(HostMatcher.mismatch(claim, host, unused -> false).isEmpty()).isEqualTo(taken);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rootDisk: {}                                                    | {}  | deviceName=/dev/disk/by-path/pci-1
          rootDisk: {minSize: 300Gi}                                      | {}  | wwn=eui.1
          rootDisk: {rotational: true}                                    | {}  | serialNumber=V1
          rootDisk: {minSize: 300Gi}, requests: {care: {disks: [N0]}}     | {}  | serialNumber=V1
          rootDisk: {rotational: true}, requests: {care: {disks: [V1]}}   | {}  | DISKS
          rootDisk: {minSize: 1Ti, rotational: false}                     | {}  | ROOT_DISK
          rootDisk: {minSize: 5Ti}                                        | {}  | ROOT_DISK
          rootDisk: {minSize: 5Ti}   | {rootDeviceHints: {serialNumber: N0}}    | the owner's
          rootDisk: {}               | {raid: {softwareRAIDVolumes: [{}]}}      | the owner's
          rootDisk: {}, image: {url: 'http://a/b.iso', format: live-iso}  | {}  | ROOT_DISK_ON_ISO
          clusterRef: edge                                                | {}  | NO_ROOT_DISK
          """)
  void theRootDiskIsTheSmallestThatFitsAndCanBeNamed(String asked, String spec, String outcome) {
    HostClaim claim = claim("{" + asked + "}");
    ObjectNode json = HostFixtures.available("h", 8);
    json.withObject("/spec").setAll((ObjectNode) yaml(spec));
    json.withObject("/status/hardware").set("storage", yaml("disks:\n" + DISKS).path("disks"));
    Metal3Host host = Metal3Host.of(json);
    List<HostStatus.Disk> disks = host.hardware().disks();

    assertThat(
            HostMatcher.mismatch(claim, host, unused -> false)
                .map(Enum::name)
                .or(
                    () ->
                        host.hardware()
                            .limits()
                            .choose(claim.spec().rootDisk(), disks, claim.spec().care())
                            .flatMap(root -> root.hintAmong(disks))
                            .map(Map.Entry::toString))
                .orElse("the owner's"))
        .isEqualTo(outcome);
  }

  private static HostClaim claim(String fields) {
    HostClaim plain = HostFixtures.claim("m", "uid", HostFixtures.ANY);
    ObjectNode spec = (ObjectNode) Json.tree(plain.spec());
    spec.setAll((ObjectNode) yaml(fields));
    return new HostClaim(plain.key(), plain.uid(), Json.read(spec, HostClaimSpec.class));
  }

  private static JsonNode yaml(String text) {
    return Documents.read("value:\n" + text.indent(2)).get(0).content().path("value");
  }
}
