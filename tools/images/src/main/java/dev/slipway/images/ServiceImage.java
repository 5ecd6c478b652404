package dev.slipway.images;

import com.google.cloud.tools.jib.api.JibContainerBuilder;
import com.google.cloud.tools.jib.api.buildplan.AbsoluteUnixPath;
import com.google.cloud.tools.jib.api.buildplan.FileEntriesLayer;
import com.google.cloud.tools.jib.api.buildplan.FilePermissions;
import com.google.cloud.tools.jib.api.buildplan.Platform;
import com.google.cloud.tools.jib.api.buildplan.Port;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What goes into one service's image.
 *
 * @param application the service's folder, with {@code quarkus-run.jar}
 */
record ServiceImage(Path application) {
  private static final Map<String, List<Tool>> PROGRAMS =
      Map.of(
          "addons", List.of(Tool.HELM),
          "reconciler", List.of(Tool.HELM, Tool.KUSTOMIZE, Tool.SOPS));
  private static final AbsoluteUnixPath HOME = AbsoluteUnixPath.get("/opt/slipway");
  private static final AbsoluteUnixPath BIN = AbsoluteUnixPath.get("/usr/local/bin");

  // A number, since Kubernetes can tell only from a number that the user is not root.
  private static final String USER = "65532:65532";

  String service() {
    return String.valueOf(application.getFileName());
  }

  /** The layers that change least come first. */
  JibContainerBuilder onto(JibContainerBuilder base) throws IOException {
    for (Tool tool : PROGRAMS.getOrDefault(service(), List.of())) {
      base.addFileEntriesLayer(
          FileEntriesLayer.builder()
              .setName(tool.program())
              .addEntry(
                  Toolchain.standard().findPinned(tool).toRealPath(),
                  BIN.resolve(tool.program()),
                  FilePermissions.fromOctalString("755"))
              .build());
    }
    Path libraries = application.resolve("lib");
    return base.addLayer(List.of(libraries), HOME)
        .addLayer(
            PrivateFiles.list(application).stream()
                .filter(part -> !part.equals(libraries))
                .toList(),
            HOME)
        .setPlatforms(Set.of(platformOfThePrograms()))
        .setUser(USER)
        .setWorkingDirectory(HOME)
        .addEnvironmentVariable("HOME", "/tmp")
        .addEnvironmentVariable("QUARKUS_HTTP_HOST", "0.0.0.0")
        .addExposedPort(Port.tcp(8080))
        .addLabel("org.opencontainers.image.title", "slipway-" + service())
        .addLabel("org.opencontainers.image.licenses", "Apache-2.0")
        .setEntrypoint(
            "java",
            // The rest is for the JVM's own memory, and for helm and the like.
            "-XX:MaxRAMPercentage=50",
            "-XX:+ExitOnOutOfMemoryError",
            // The user has no line in /etc/passwd, which is where Java looks.
            "-Duser.home=/tmp",
            "-jar",
            HOME.resolve("quarkus-run.jar").toString());
  }

  private static Platform platformOfThePrograms() {
    String architecture = System.getProperty("os.arch");
    return new Platform(architecture.equals("aarch64") ? "arm64" : architecture, "linux");
  }
}
