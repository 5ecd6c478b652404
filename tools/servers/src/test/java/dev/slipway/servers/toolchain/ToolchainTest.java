package dev.slipway.servers.toolchain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.servers.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolchainTest {
  /** Stands in for micromamba: notes the package, and puts a helm into the prefix. */
  private static final String INSTALLER =
      """
      export PATH=/usr/bin:/bin
      echo "$9" >> "$XDG_CACHE_HOME/installs"
      mkdir -p "$5/bin" && cp "$0" "$5/bin/helm"
      """;

  @TempDir Path temp;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          KUBECTL    | Client Version: v1.34.3               | true
          KUBECTL    | Client Version: v1.32.4-dispatcher    | false
          KUBECTL    | warning: 1.34 is out                  | false
          HELM       | v4.11.0+g3e5ed4b                      | true
          HELM       | v3.19.0+g3d8990f                      | false
          POSTGRES   | postgres (PostgreSQL) 15.18 (Debian)  | true
          POSTGRES   | postgres (PostgreSQL) 9.6.24          | false
          PROMETHEUS | prometheus, version 3.5.0 (branch: a) | true
          """)
  void aProgramFitsByTheVersionItReports(Tool tool, String output, boolean fits) {
    assertThat(tool.requirement().isMetBy(output)).isEqualTo(fits);
  }

  @Test
  void passesOverAProgramThatDoesNotFitForALaterOneThatDoes() throws Exception {
    program("first/helm", "echo v3.19.0");
    Path fitting = program("second/helm", "echo v4.0.1");

    assertThat(toolchain().find(Tool.HELM)).isEqualTo(fitting);
  }

  @Test
  void withoutAPackageManagerItSaysWhatToInstall() {
    assertThatThrownBy(() -> toolchain().find(Tool.HELM))
        .hasMessageContainingAll("helm 4.0 to 4", "micromamba", "kubernetes-helm=4.2.0");
  }

  @Test
  void installsOnceForManyWhoAskAtTheSameTime() throws Exception {
    program("first/micromamba", INSTALLER);

    Waiting.forAll(List.of(1, 2, 3), n -> assertThat(toolchain().find(Tool.HELM)).isExecutable());

    assertThat(temp.resolve("my cache/installs")).hasContent("kubernetes-helm=4.2.0");
  }

  @Test
  void anInstallThatWasCutShortIsDoneAgain() throws Exception {
    program("first/micromamba", INSTALLER + "touch \"$5/half\"; echo connection lost; exit 1");
    assertThatThrownBy(() -> toolchain().find(Tool.HELM)).hasMessageContaining("connection lost");

    program("first/micromamba", INSTALLER);
    Path helm = toolchain().find(Tool.HELM);

    assertThat(helm.getParent().resolveSibling("half")).doesNotExist();
  }

  @Test
  void anOlderDataFolderGetsItsOwnMajorVersionOfPostgres() throws Exception {
    Path newer = program("first/postgres", "echo 'postgres (PostgreSQL) 18.6'");
    Path older = program("second/postgres", "echo 'postgres (PostgreSQL) 14.2'");
    program("first/initdb", "");
    program("second/initdb", "");

    assertThat(toolchain().find(Tool.POSTGRES)).isEqualTo(newer.toRealPath());
    assertThat(toolchain().findPostgres(14)).isEqualTo(older.toRealPath());
  }

  @Test
  void linkingAgainWithTheLinksOnPathKeepsThem() throws Exception {
    Path helm = program("second/helm", "echo v4.0.1");
    Path links = toolchain().linkFolder(List.of(Tool.HELM));

    Toolchain again = toolchain(links.toString());

    assertThat(again.find(Tool.HELM)).isEqualTo(helm);
    assertThat(again.linkFolder(List.of(Tool.HELM)).resolve("helm").toRealPath())
        .isEqualTo(helm.toRealPath());
  }

  private Toolchain toolchain() {
    return toolchain(temp.resolve("first") + ":" + temp.resolve("second"));
  }

  private Toolchain toolchain(String path) {
    return new Toolchain(
        Map.of("PATH", path, "XDG_CACHE_HOME", temp.resolve("my cache").toString()), line -> {});
  }

  private Path program(String name, String script) throws IOException {
    Path file = temp.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/bin/sh\n" + script + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
