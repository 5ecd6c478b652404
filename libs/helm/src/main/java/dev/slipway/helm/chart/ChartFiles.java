package dev.slipway.helm.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Digests;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * Reads the files of a chart on this machine, packed or not. Each method throws
 * IllegalArgumentException if the chart cannot be read.
 */
public final class ChartFiles {
  /** Helm's own limits, for one file and for a whole chart. */
  private static final int MAX_FILE_BYTES = 5 * 1024 * 1024;

  private static final int MAX_CHART_BYTES = 100 * 1024 * 1024;
  private static final int MAX_DEPTH = 20;

  private final Predicate<String> wanted;
  private final Map<String, byte[]> files = new TreeMap<>();
  private long size;

  private ChartFiles(Predicate<String> wanted) {
    this.wanted = wanted;
  }

  /** The chart's own values. */
  public static JsonNode values(Path chart) {
    return document(chart, "values.yaml");
  }

  static String version(Path chart) {
    return document(chart, "Chart.yaml").path("version").asText();
  }

  /** The text of each file, also of its sub-charts. */
  public static Stream<String> texts(Path chart) {
    return all(chart, name -> true).values().stream().map(content -> new String(content, UTF_8));
  }

  /** Changes whenever a file does. */
  public static String digest(Path chart) {
    try {
      return Files.isDirectory(chart)
          ? Digests.of(all(chart, name -> true))
          : Digests.sha256(Files.readAllBytes(chart));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The matching files by path. Packed sub-charts are read as if they were unpacked. */
  static Map<String, byte[]> all(Path chart, Predicate<String> wanted) {
    return read(chart, name -> isSubChart(name) || wanted.test(name));
  }

  private static Map<String, byte[]> read(Path chart, Predicate<String> wanted) {
    ChartFiles reader = new ChartFiles(wanted);
    try {
      if (Files.isDirectory(chart)) {
        reader.addFolder(chart);
      } else {
        try (InputStream archive = Files.newInputStream(chart)) {
          reader.addArchive("", archive, 0);
        }
      }
      return reader.files;
    } catch (IOException | UncheckedIOException e) {
      throw unreadable(e);
    }
  }

  private static JsonNode document(Path chart, String name) {
    byte[] text = read(chart, name::equals).getOrDefault(name, new byte[0]);
    try {
      return Documents.readAsHelm(new String(text, UTF_8)).stream()
          .findFirst()
          .map(Document::content)
          .orElseGet(Json::object);
    } catch (UnreadableText e) {
      throw new IllegalArgumentException(
          "the chart's " + name + " cannot be read: " + ErrorMessages.describe(e));
    }
  }

  private void addFolder(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        String name = folder.relativize(file).toString();
        if (wanted.test(name)) {
          try (InputStream content = Files.newInputStream(file)) {
            add(name, content, 0);
          }
        }
      }
    }
  }

  private void addArchive(String prefix, InputStream archive, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new IOException("its sub-charts are more than " + MAX_DEPTH + " deep");
    }
    TarArchiveInputStream tar = new TarArchiveInputStream(new GZIPInputStream(archive));
    for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
      // Normalise the name as Helm does, so that no spelling gets a file past the checks.
      String whole = entry.getName().replace('\\', '/');
      String name = prefix + Path.of(whole.substring(whole.indexOf('/') + 1)).normalize();
      if (!entry.isDirectory() && wanted.test(name)) {
        add(name, tar, depth);
      }
    }
  }

  private void add(String name, InputStream content, int depth) throws IOException {
    if (isSubChart(name)) {
      addArchive(name + "/", content, depth + 1);
      return;
    }
    int limit = name.equals("values.yaml") ? MAX_FILE_BYTES : MAX_CHART_BYTES;
    byte[] bytes = content.readNBytes(limit + 1);
    size += bytes.length;
    if (bytes.length > limit || size > MAX_CHART_BYTES) {
      throw new IOException(name + " makes it larger than the limit of " + InputLimits.size(limit));
    }
    files.put(name, bytes);
  }

  private static boolean isSubChart(String name) {
    return name.matches("(.*/)?charts/[^/._][^/]*\\.tgz");
  }

  private static IllegalArgumentException unreadable(Exception cause) {
    return new IllegalArgumentException(
        "the chart cannot be read: " + ErrorMessages.describe(cause));
  }
}
