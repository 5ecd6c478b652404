package dev.slipway.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Short SHA-256 digests, for noticing that a configuration or a file has changed. */
public final class Digest {
  private Digest() {}

  /** A digest of the given texts, in order. */
  public static String of(List<String> parts) {
    try {
      byte[] hash =
          MessageDigest.getInstance("SHA-256").digest(String.join("\0", parts).getBytes(UTF_8));
      return HexFormat.of().formatHex(hash, 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime has SHA-256", e);
    }
  }

  /** A digest of a file's path, size and time of change; its content is not read. */
  public static String ofFile(Path path) {
    File file = path.toFile();
    return of(List.of(path.toString(), file.length() + " " + file.lastModified()));
  }
}
