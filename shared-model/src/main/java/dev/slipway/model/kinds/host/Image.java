package dev.slipway.model.kinds.host;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.model.Default;
import dev.slipway.model.Digests;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The OS image that Metal3 writes to a host.
 *
 * @param url where Metal3 fetches it; Talos' openstack image, or its metal ISO for {@code live-iso}
 * @param checksum the image's checksum
 */
public record Image(
    String url,
    String checksum,
    @Default("\"sha256\"") ChecksumType checksumType,
    @Default("\"raw\"") Format format) {
  /** The Image Factory's id of a Talos with nothing added. */
  public static final String PLAIN_SCHEMATIC =
      "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";

  /** The Image Factory's layout. Hex digits elsewhere in a URL may be a checksum. */
  private static final Pattern FACTORY_PATH =
      Pattern.compile("/([0-9a-f]{64})/v?1\\.\\d+\\.\\d+[^/]*/[^/]");

  /** How the checksum was made. */
  public enum ChecksumType {
    SHA256,
    SHA512,
    MD5,
    AUTO;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The image's disk format. */
  public enum Format {
    RAW,
    QCOW2,
    LIVE_ISO;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The Image Factory schematic that the URL names, unless that adds nothing to Talos. */
  public Optional<String> schematic() {
    return FACTORY_PATH
        .matcher(url)
        .results()
        .map(found -> found.group(1))
        .findFirst()
        .filter(id -> !id.equals(PLAIN_SCHEMATIC));
  }

  /** A Cluster of existing nodes need not name one. */
  public boolean leftOut() {
    return url.isEmpty() && checksum.isEmpty();
  }

  /** Tells this image from another, in a host's annotation. */
  public String tag() {
    return Digests.of(this).substring(0, 12);
  }

  public void check(Field image) {
    Formats.url(url, List.of("http", "https", "oci", "file"), image.at("url"));
    image.at("checksum").require(!checksum.isBlank(), "must not be empty");
    if (checksum.contains("://")) {
      Formats.url(checksum, List.of("http", "https"), image.at("checksum"));
    }
  }
}
