package dev.slipway.system;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs {@link Metal3Scenario} with the real baremetal-operator and Ironic. */
class RealMetal3Test {
  @Test
  void hostsAreInspectedProvisionedRebootedSetAsideAndFreed() throws Exception {
    Stream.of("baremetal-operator", "ironic", "ironic-dbsync", "genisoimage", "isoinfo")
        .forEach(Programs::require);
    // Nothing can be installed from inside the namespace.
    Stream.of(Tool.values()).forEach(Toolchain.standard()::find);
    Path logs = Files.createTempDirectory("slipway-metal3-");

    Finished scenario = NetworkNamespace.run(Metal3Scenario.class, List.of(logs.toString()));

    System.out.print(scenario.ok());
    PrivateFiles.delete(logs);
  }
}
