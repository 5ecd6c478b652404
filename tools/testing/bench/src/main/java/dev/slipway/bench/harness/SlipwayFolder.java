package dev.slipway.bench.harness;

import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/** A temporary folder for {@code slipway up}, and the CLI that works on it. */
public final class SlipwayFolder {
  public final Path path = Files.createTempDirectory("slipway-bench-");
  private final String program;

  public SlipwayFolder(Path product) throws IOException {
    program = product.resolve("bin/slipway").toString();
  }

  /** Runs the CLI with extra environment variables, and returns its output. */
  public String slipway(Map<String, String> variables, String... arguments)
      throws IOException, InterruptedException {
    Map<String, String> all = new HashMap<>(variables);
    all.put("SLIPWAY_DIR", path.toString());
    return Subprocess.run(
        all, Stream.concat(Stream.of(program), Stream.of(arguments)).toArray(String[]::new));
  }

  /** The ports and passwords that {@code slipway up} has chosen. */
  public Properties settings() throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(path.resolve("settings.properties"))));
    return settings;
  }

  public Optional<ProcessHandle> process(String name) throws IOException {
    String pid = Files.readAllLines(path.resolve("run/" + name + ".pid")).get(0).strip();
    return ProcessHandle.of(Long.parseLong(pid));
  }

  /** Stops Slipway, and deletes the folder. */
  public void remove() {
    try {
      slipway(Map.of(), "down");
      PrivateFiles.delete(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
