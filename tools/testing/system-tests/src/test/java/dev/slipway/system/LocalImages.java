package dev.slipway.system;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The images of {@code make images}, on a base that needs no registry: this machine's newest Java,
 * its bash, and their libraries.
 */
final class LocalImages {
  private static final String BASE = "localhost/base";
  private static final Path OWN_JAVA = Path.of(System.getProperty("java.home"));
  private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");
  private static final Pattern SYSTEM_LIBRARY = Pattern.compile("\\s((?:/usr)?/lib\\S+) \\(");
  private static final Pattern UNNEEDED =
      Pattern.compile("src\\.zip|ct\\.sym|classes_.*\\.jsa|.*(awt|font|splash|sound).*\\.so");

  private LocalImages() {}

  /** Reports the test as skipped if this machine lets podman run no confined container. */
  static void loadInto(Podman podman) throws IOException {
    Path base = base(podman);
    Path target = Files.createDirectories(podman.folder.resolve("target"));
    Files.createSymbolicLink(target.resolve("slipway"), Site.PRODUCT);
    Finished.run(
            List.of(
                "env",
                "--chdir=" + podman.folder,
                OWN_JAVA.resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Site.CHECKOUT.resolve("tools/images/target/slipway-images.jar").toString(),
                "tar",
                "slipway",
                System.getProperty("slipway.version"),
                "tar://" + base),
            Map.of())
        .ok();
    for (Path image : PrivateFiles.list(target.resolve("images"))) {
      podman.run("load", "--quiet", "--input", image.toString()).ok();
    }
  }

  private static Path base(Podman podman) throws IOException {
    Path java = newestJava();
    String files = podman.folder.resolve("files.tar").toString();
    List<String> tar =
        new ArrayList<>(List.of("tar", "-chf", files, "--hard-dereference", "--no-recursion"));
    tar.add("/tmp");
    tar.addAll(filesOfTheBase(java));
    Finished.run(tar, Map.of()).ok();
    podman.runOrSkip(
        "import", "--change=ENV=PATH=" + java + "/bin:/usr/local/bin:/bin", files, BASE);
    String seen =
        podman.runOrSkip(
            "run",
            "--rm",
            "--pull=never",
            "--network=host",
            "--user=65532:65532",
            "--read-only",
            "--volume=/tmp",
            "--cap-drop=ALL",
            "--security-opt=no-new-privileges",
            "--memory=256m",
            BASE,
            "java",
            "-XshowSettings:system",
            "-version");
    assumeTrue(seen.contains("Memory Limit: 256.00M"), "podman cannot limit memory here: " + seen);
    Path archive = podman.folder.resolve("base.tar");
    podman.run("save", "--quiet", "--output", archive.toString(), BASE).ok();
    return archive;
  }

  private static List<String> filesOfTheBase(Path java) throws IOException {
    List<String> files = new ArrayList<>(List.of("/bin/bash", java + "/bin/java"));
    for (String part : List.of("conf", "lib")) {
      try (Stream<Path> all = Files.walk(java.resolve(part), FileVisitOption.FOLLOW_LINKS)) {
        all.filter(file -> Files.isRegularFile(file) && Files.isReadable(file))
            .filter(file -> !UNNEEDED.matcher(file.getFileName().toString()).matches())
            .forEach(file -> files.add(file.toString()));
      }
    }
    List<String> ldd = new ArrayList<>(List.of("ldd", "/bin/bash"));
    files.stream().filter(file -> file.endsWith(".so")).forEach(ldd::add);
    Stream.of(Tool.HELM, Tool.KUSTOMIZE, Tool.SOPS)
        .forEach(tool -> ldd.add(Toolchain.standard().findPinned(tool).toString()));
    return Stream.concat(
            files.stream(),
            SYSTEM_LIBRARY
                .matcher(Finished.run(ldd, Map.of()).out())
                .results()
                .map(it -> it.group(1)))
        .distinct()
        .toList();
  }

  /** The default base has a later Java than the build needs. */
  private static Path newestJava() throws IOException {
    return PrivateFiles.list(OWN_JAVA.getParent()).stream()
        .filter(home -> Files.isExecutable(home.resolve("bin/java")))
        .max(Comparator.comparing(LocalImages::versionOf))
        .orElse(OWN_JAVA)
        .toRealPath();
  }

  private static int versionOf(Path java) {
    return VERSION
        .matcher(PrivateFiles.read(java.resolve("release")).orElse(""))
        .results()
        .mapToInt(version -> Integer.parseInt(version.group(1)))
        .findFirst()
        .orElse(0);
  }
}
