package dev.slipway.servers.toolchain;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.UserFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Takes each program from {@code PATH} if its version fits, else from the user's cache folder. */
public final class Toolchain {
  private static final Toolchain STANDARD = new Toolchain(System.getenv(), System.err::println);

  private final Path cache;
  private final SearchPath path;
  private final VersionCheck versions;
  private final CondaInstaller installer;
  private final Map<ToolRequirement, Path> found = new ConcurrentHashMap<>();

  /** Reads {@code PATH} and the cache folder from the environment, and reports each install. */
  public Toolchain(Map<String, String> environment, Consumer<String> progress) {
    this.cache = UserFolders.cache(environment);
    this.path = SearchPath.of(environment);
    this.versions = new VersionCheck(cache.resolve("versions"));
    this.installer = new CondaInstaller(cache.resolve("tools"), Map.copyOf(environment), progress);
  }

  /** The toolchain of this process' environment, which reports installs on standard error. */
  public static Toolchain standard() {
    return STANDARD;
  }

  /** The program's path. Installs it first if need be. */
  public Path find(Tool tool) {
    return tool == Tool.POSTGRES ? postgres(tool.requirement(), path) : find(tool.requirement());
  }

  /** The version that Slipway pins, whatever {@code PATH} holds. Installs it first if need be. */
  public Path findPinned(Tool tool) {
    return installer
        .installed(tool.requirement())
        .orElseGet(() -> installer.install(tool.requirement()));
  }

  /** The {@code postgres} program of one major version, as an existing data folder needs. */
  public Path findPostgres(int major) {
    List<Path> folders = new ArrayList<>(path.folders());
    // Debian and Red Hat keep each major version apart, and off PATH.
    folders.add(Path.of("/usr/lib/postgresql/" + major + "/bin"));
    folders.add(Path.of("/usr/pgsql-" + major + "/bin"));
    return postgres(
        Tool.POSTGRES.requirement().onlyMajor(String.valueOf(major)), new SearchPath(folders));
  }

  /** A folder for {@code PATH} that holds links to the given programs and no others. */
  public Path linkFolder(List<Tool> tools) {
    Path folder = PrivateFiles.createFolder(cache.resolve("bin"));
    for (Tool tool : tools) {
      Path link = folder.resolve(tool.program());
      Path program = find(tool);
      try {
        // With the folder on PATH already, the link itself is what was found.
        if (!Files.exists(link) || !Files.isSameFile(link, program)) {
          Path draft = Files.createSymbolicLink(folder.resolve("." + UUID.randomUUID()), program);
          Files.move(draft, link, StandardCopyOption.ATOMIC_MOVE);
        }
      } catch (IOException e) {
        throw new ServerException("Cannot link " + link, e);
      }
    }
    return folder;
  }

  private Path find(ToolRequirement requirement) {
    return find(requirement, path.all(requirement.program()));
  }

  /** Follows links, and takes only a {@code postgres} that has its {@code initdb} beside it. */
  private Path postgres(ToolRequirement requirement, SearchPath where) {
    return find(
        requirement,
        where.all(requirement.program()).stream()
            .flatMap(program -> real(program).stream())
            .filter(program -> Files.isExecutable(program.resolveSibling("initdb")))
            .toList());
  }

  private Path find(ToolRequirement requirement, List<Path> candidates) {
    Path known = found.get(requirement);
    if (known != null && Files.isExecutable(known)) {
      return known;
    }
    Path program =
        candidates.stream()
            .filter(candidate -> versions.fits(candidate, requirement))
            .findFirst()
            .map(this::pastOwnLink)
            .or(() -> installer.installed(requirement))
            .orElseGet(() -> installer.install(requirement));
    found.put(requirement, program);
    return program;
  }

  /** The same program has the same path whether or not the link folder is on {@code PATH}. */
  private Path pastOwnLink(Path program) {
    try {
      return program.startsWith(cache.resolve("bin")) ? Files.readSymbolicLink(program) : program;
    } catch (IOException notALink) {
      return program;
    }
  }

  private static Optional<Path> real(Path program) {
    try {
      return Optional.of(program.toRealPath());
    } catch (IOException gone) {
      return Optional.empty();
    }
  }
}
