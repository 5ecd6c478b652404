package dev.slipway.servers.toolchain;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The folders in which programs are looked for. */
public record SearchPath(List<Path> folders) {

  /** The absolute entries of {@code PATH}; a relative one would depend on the working folder. */
  public static SearchPath of(Map<String, String> environment) {
    return new SearchPath(
        Arrays.stream(environment.getOrDefault("PATH", "").split(":", -1))
            .filter(entry -> entry.startsWith("/"))
            .map(Path::of)
            .toList());
  }

  /** The program that a shell would run. */
  public Optional<Path> first(String program) {
    return all(program).stream().findFirst();
  }

  List<Path> all(String program) {
    return folders.stream()
        .map(folder -> folder.resolve(program))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .toList();
  }
}
