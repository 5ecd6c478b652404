package dev.slipway.servers.toolchain;

import dev.slipway.servers.FolderLock;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Installs packages from conda-forge, each into a folder of its own. */
record CondaInstaller(Path folder, Map<String, String> environment, Consumer<String> progress) {
  private static final String PROCESS = "install";
  private static final Duration LIMIT = Duration.ofMinutes(30);

  /** Written last. Packages cannot be moved once installed, so a rename cannot do this job. */
  private static final String COMPLETE = ".complete";

  Optional<Path> installed(ToolRequirement requirement) {
    Path prefix = prefix(requirement.source());
    return Optional.of(prefix.resolve("bin").resolve(requirement.program()))
        .filter(program -> Files.exists(prefix.resolve(COMPLETE)) && Files.isExecutable(program));
  }

  Path install(ToolRequirement requirement) {
    Path manager = packageManager().orElseThrow(() -> cannotInstall(requirement));
    return FolderLock.holding(
        folder,
        () -> progress.accept("Waiting for another process that is installing tools"),
        () -> installed(requirement).orElseGet(() -> installAlone(manager, requirement)));
  }

  private Path installAlone(Path manager, ToolRequirement requirement) {
    CondaPackage source = requirement.source();
    Path prefix = prefix(source);
    progress.accept("Installing " + source.name() + " " + source.version() + " into " + prefix);
    ProcessFolder processes = new ProcessFolder(folder);
    processes.stop(PROCESS);
    PrivateFiles.delete(prefix.resolve(COMPLETE));
    PrivateFiles.delete(prefix);
    PrivateFiles.delete(processes.log(PROCESS).path());
    List<String> command =
        List.of(
            manager.toString(),
            "create",
            "--yes",
            "--quiet",
            "--prefix",
            prefix.toString(),
            "--override-channels",
            "--channel",
            "conda-forge",
            source.spec());
    try {
      processes.run(PROCESS, Launch.of(command, folder).inheriting(environment), "", LIMIT);
    } catch (ServerException e) {
      throw new ServerException(
          "Cannot install %s with %s: %s".formatted(source.spec(), manager, e.getMessage()));
    }
    PrivateFiles.write(prefix.resolve(COMPLETE), "");
    return installed(requirement)
        .orElseThrow(
            () -> new ServerException(source.spec() + " does not hold " + requirement.program()));
  }

  private Optional<Path> packageManager() {
    SearchPath path = SearchPath.of(environment);
    // After "shell init" these are shell functions, and only a variable names the program.
    Stream<Path> named =
        Stream.of("MAMBA_EXE", "CONDA_EXE")
            .map(variable -> Path.of(environment.getOrDefault(variable, "")))
            .filter(Files::isRegularFile);
    return Stream.concat(
            Stream.of("micromamba", "mamba", "conda").flatMap(name -> path.first(name).stream()),
            named)
        .findFirst();
  }

  private Path prefix(CondaPackage source) {
    return folder.resolve(source.name() + "-" + source.version());
  }

  private static ServerException cannotInstall(ToolRequirement requirement) {
    return new ServerException(
        "Slipway needs %s, and PATH has none that fits. Install it, or install micromamba, mamba or conda so that Slipway can fetch %s from conda-forge."
            .formatted(requirement.describe(), requirement.source().spec()));
  }
}
