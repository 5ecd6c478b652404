package dev.slipway.compatibility.product;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The folder {@code target/slipway}, as {@code make build} writes it. */
public record BuiltProduct(Path home) {
  public static BuiltProduct builtIn(Path checkout) {
    return new BuiltProduct(checkout.resolve("target/slipway"));
  }

  public Path command() {
    return home.resolve("bin/slipway");
  }

  /** The jars of all services and of their libraries. */
  public List<Path> jars() {
    return PrivateFiles.list(home.resolve("lib/services/all-in-one/lib/main"));
  }

  /** The files with this ending in Slipway's own jars, by their name there. */
  public Map<String, byte[]> ownFiles(String ending) throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    for (Path jar : jars()) {
      if (jar.getFileName().toString().startsWith("dev.slipway.")) {
        files.putAll(filesIn(jar, ending));
      }
    }
    return files;
  }

  /** The gateway's OpenAPI document, which is generated at build time. */
  public JsonNode openApi() throws IOException {
    Path jar = home.resolve("lib/services/gateway/quarkus/generated-bytecode.jar");
    return filesIn(jar, "openapi-doc.JSON").values().stream()
        .map(text -> Json.read(text, JsonNode.class))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(jar + " holds no OpenAPI document"));
  }

  private static Map<String, byte[]> filesIn(Path jar, String ending) throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : zip.stream().filter(each -> each.getName().endsWith(ending)).toList()) {
        files.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    return files;
  }
}
