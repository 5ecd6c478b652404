package dev.slipway.system;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** The ISO 9660 config drive that Ironic built, read at the paths that Talos reads. */
record ConfigDriveImage(Path file) {
  /** Ironic sends it gzipped, in Base64. */
  static ConfigDriveImage write(Path file, String sent) {
    try (InputStream iso =
        new GZIPInputStream(new ByteArrayInputStream(Base64.getMimeDecoder().decode(sent)))) {
      return new ConfigDriveImage(Files.write(file, iso.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String description() {
    return Finished.run(List.of("isoinfo", "-d", "-i", file.toString()), Map.of()).ok();
  }

  String userData() {
    return read("user_data");
  }

  String hostname() {
    return Json.read(read("meta_data.json"), JsonNode.class).path("hostname").asText();
  }

  /** Empty if the drive has none. */
  String networkData() {
    return read("network_data.json");
  }

  private String read(String name) {
    return Finished.run(
            List.of("isoinfo", "-R", "-i", file.toString(), "-x", "/openstack/latest/" + name),
            Map.of())
        .ok();
  }
}
