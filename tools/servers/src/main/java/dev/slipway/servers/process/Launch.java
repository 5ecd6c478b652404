package dev.slipway.servers.process;

import dev.slipway.servers.Digest;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * How to start and stop a program.
 *
 * @param environment added to what the process inherits; secrets go here, never in the command
 * @param inheritsEnvironment if false, only the path, the locale and the like are passed on, so
 *     that a user's {@code PGPORT} or {@code ETCD_NAME} cannot change a server
 * @param revision any other input whose change must restart the process, such as a config file
 */
@RecordBuilder
public record Launch(
    List<String> command,
    Path workingFolder,
    Map<String, String> environment,
    boolean inheritsEnvironment,
    StopPolicy stop,
    String revision)
    implements LaunchBuilder.With {

  /** Always passed on, so that its owner can find every process that descends from its own. */
  public static final String OWNER_VARIABLE = "SLIPWAY_PROCESS_OWNER";

  private static final Set<String> ALWAYS_INHERITED =
      Set.of(
          "PATH",
          "HOME",
          "LANG",
          "LC_ALL",
          "LC_CTYPE",
          "TZ",
          "TMPDIR",
          "LD_LIBRARY_PATH",
          OWNER_VARIABLE);

  public Launch {
    command = List.copyOf(command);
    environment = Map.copyOf(environment);
  }

  /** A command with a bare environment, which gets ten seconds to stop. */
  public static Launch of(List<String> command, Path workingFolder) {
    return new Launch(command, workingFolder, Map.of(), false, StopPolicy.terminateWithin(10), "");
  }

  /** Passes on this process' whole environment, with the given additions. */
  public Launch inheriting(Map<String, String> additions) {
    return withEnvironment(additions).withInheritsEnvironment(true);
  }

  /** Edits the builder's own map, which keeps inherited values byte for byte in any locale. */
  void setEnvironmentOf(ProcessBuilder builder) {
    Map<String, String> full = builder.environment();
    if (!inheritsEnvironment) {
      full.keySet().removeIf(name -> !ALWAYS_INHERITED.contains(name));
    }
    full.putAll(environment);
  }

  /** A running process is adopted only if it was started with the same fingerprint. */
  public String fingerprint() {
    List<String> parts = new ArrayList<>(command);
    parts.add(workingFolder.toString());
    parts.add(revision);
    new TreeMap<>(environment).forEach((name, value) -> parts.add(name + "=" + value));
    return Digest.of(parts);
  }

  @Override
  public String toString() {
    return "Launch" + command;
  }
}
