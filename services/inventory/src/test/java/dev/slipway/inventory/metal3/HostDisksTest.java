package dev.slipway.inventory.metal3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostDisksTest {
  /** The disks as the operator lists those of a real server. */
  private static final String HOST =
      """
      spec: {%s}
      status:
        hardware:
          storage:
            - name: /dev/disk/by-path/pci-1
              alternateNames: [/dev/sda, /dev/disk/by-path/pci-1]
              serialNumber: SYSTEM
            - name: /dev/disk/by-path/pci-2
              alternateNames: [/dev/sdb, /dev/disk/by-path/pci-2]
              serialNumber: DATA
      """;

  @ParameterizedTest
  @CsvSource({
    "sdb, 'rootDeviceHints: {serialNumber: SYSTEM}', nothing",
    "DATA, 'rootDeviceHints: {deviceName: /dev/disk/by-path/pci-1}', nothing",
    "sda, 'rootDeviceHints: {serialNumber: SYSTEM}', may get its image",
    "sdb, 'rootDeviceHints: {deviceName: /dev/disk/by-path/pci-2}', may get its image",
    "DATA, '', may get its image",
    "DATA, 'rootDeviceHints: {deviceName: /dev/sda}', may get its image",
    "DATA, 'rootDeviceHints: {hctl: \"0:0:0:0\"}', may get its image",
    "sdc, '', has no disk"
  })
  void aDiskIsKeptOnlyIfMetal3CannotChooseIt(String kept, String spec, String risk) {
    Metal3Host host = Metal3Host.of(Documents.read(HOST.formatted(spec)).get(0).content());
    HostPolicy policy = new HostPolicy(List.of(kept), false, null);
    assertThat(policy.risk(host.hardware().disks()).orElse("nothing")).startsWith(risk);
  }
}
